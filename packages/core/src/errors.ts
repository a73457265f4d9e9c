import { inspect } from "node:util";
import { hiddenField } from "./brand.ts";

const errorMark = hiddenField<true>("error");

/**
 * A failure that a user can meet: a stable code, the offending thing by name, and a remedy.
 * Anything else that a task throws is wrapped, and counts as retryable.
 */
export class MillraceError extends Error {
  readonly code: string;
  readonly remedy: string;
  /** When false, the task fails at once even with retries left. */
  readonly retryable: boolean;
  /** What Millrace's own API answers with when this error refuses a call. Default: 400. */
  declare readonly httpStatus?: number;

  constructor(details: {
    code: string;
    message: string;
    remedy: string;
    retryable: boolean;
    cause?: unknown;
    httpStatus?: number;
  }) {
    super(details.message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = details.code;
    this.remedy = details.remedy;
    this.retryable = details.retryable;
    if (details.httpStatus !== undefined) this.httpStatus = details.httpStatus;
    errorMark.attach(this, true);
  }

  /** Use this, not `instanceof`: a DAG file may load its own copy of core. */
  static is(error: unknown): error is MillraceError {
    return errorMark.read(error) === true;
  }
}
MillraceError.prototype.name = "MillraceError";

/** An error that trying again cannot mend. */
export function refusal(
  code: string,
  message: string,
  remedy: string,
  cause?: unknown,
): MillraceError {
  return new MillraceError({ code, message, remedy, retryable: false, cause });
}

/** Gives a `refusal` whose errors carry this HTTP status. */
export function refusalWith(httpStatus: number): typeof refusal {
  return (code, message, remedy, cause) =>
    new MillraceError({ code, message, remedy, retryable: false, cause, httpStatus });
}

export const notFound = refusalWith(404);
export const conflict = refusalWith(409);
export const tooLarge = refusalWith(413);
export const unavailable = refusalWith(503);

/** An error as plain data, to cross processes and to be stored. */
export interface ErrorRecord {
  readonly code: string;
  readonly message: string;
  readonly remedy: string;
  readonly retryable: boolean;
  readonly httpStatus?: number;
  /** The `at …` lines, then each cause with its own. */
  readonly stack?: string;
}

const DEFAULT_CODE = "task/threw";
const DEFAULT_REMEDY = "Mend the cause that the stack trace points to, then run the task again.";
const MAX_CODE_LENGTH = 200;
/** Far more than is ever shown, so a secret that this cuts in two is not shown either. */
const MAX_TEXT_LENGTH = 1_000_000;

/** Never throws, and gives fields of the right types: DAG files are not type-checked when they load. */
export function toErrorRecord(thrown: unknown): ErrorRecord {
  const stack = safely(() => traceOf(thrown))?.slice(0, MAX_TEXT_LENGTH) ?? "";
  const isOurs = safely(() => MillraceError.is(thrown));
  const field = (name: keyof ErrorRecord): unknown =>
    isOurs ? safely(() => (thrown as MillraceError)[name]) : undefined;
  const message = safely(() => (isOurs ? asText((thrown as Error).message) : headline(thrown)));
  const [code, remedy, httpStatus] = [field("code"), field("remedy"), field("httpStatus")];
  const isCode =
    typeof code === "string" && code.length <= MAX_CODE_LENGTH && /^[^\0]+$/.test(code);
  const isStatus =
    Number.isInteger(httpStatus) && Number(httpStatus) >= 400 && Number(httpStatus) < 600;
  return {
    code: isCode ? code : DEFAULT_CODE,
    message: message?.slice(0, MAX_TEXT_LENGTH) ?? "Something was thrown that cannot be read.",
    remedy:
      typeof remedy === "string" ? remedy.slice(0, MAX_TEXT_LENGTH) : isOurs ? "" : DEFAULT_REMEDY,
    retryable: !isOurs || Boolean(field("retryable")),
    stack,
    ...(isStatus && { httpStatus: Number(httpStatus) }),
  };
}

/** Gives undefined where a getter or a proxy throws. */
function safely<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function fromErrorRecord(record: ErrorRecord): MillraceError {
  const error = new MillraceError(record);
  error.stack = [`MillraceError: ${record.message}`, record.stack].filter(Boolean).join("\n");
  return error;
}

const MAX_CAUSES = 5;

// Some clients copy a response body over an error's own fields, so those may hold anything.
function asText(value: unknown): string {
  return typeof value === "string" ? value : inspect(value);
}

function headline(thrown: unknown): string {
  if (!(thrown instanceof Error)) return asText(thrown);
  // A refused connection to a name with two addresses has an empty message and two errors.
  const message =
    thrown instanceof AggregateError && !thrown.message
      ? thrown.errors.map(headline).join("; ")
      : asText(thrown.message);
  return thrown.name === "Error" && message ? message : `${thrown.name}: ${message}`;
}

// Only messages and frames are kept: an error's other fields can hold requests and credentials.
function traceOf(thrown: unknown): string {
  const lines: string[] = [];
  let error = thrown;
  for (let depth = 0; error instanceof Error && depth < MAX_CAUSES; depth++) {
    if (depth > 0) lines.push(`Caused by: ${headline(error)}`);
    lines.push(
      ...String(error.stack)
        .split("\n")
        .filter((line) => /^\s+at /.test(line)),
    );
    error = error.cause;
  }
  return lines.join("\n");
}
