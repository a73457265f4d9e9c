// How a failure becomes a reply. `detail` is Airflow's field; the others are for the pages.
import { MillraceError } from "@millrace/core";
import { toErrorRecord } from "@millrace/core/engine";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import { TooManyGuesses } from "../actions/password-checker.ts";
import { viewText } from "../views/view.ts";
import type { Site } from "./site.ts";

interface Issue {
  readonly type: string;
  readonly loc: readonly PropertyKey[];
  readonly msg: string;
}

export class InvalidRequest extends Error {
  readonly issues: readonly Issue[];

  constructor(issues: readonly Issue[]) {
    super("The request is not valid.");
    this.issues = issues;
  }
}

/** A PATCH may repeat the name that is in its path, but not change it. */
export function refuseRenaming(field: string, sent: string | undefined, name: string): void {
  if (sent !== undefined && sent !== name)
    throw new InvalidRequest([
      { type: "mismatch", loc: ["body", field], msg: "It cannot be changed" },
    ]);
}

const MAX_ISSUES = 20;
const FIELD_REQUIRED = "Field required";

export function parsePart<Schema extends z.ZodType>(
  loc: readonly string[],
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? FIELD_REQUIRED : undefined),
  });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap((issue): Issue[] =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({
          type: "extra_forbidden",
          loc: [...loc, ...issue.path, key.slice(0, 100)],
          msg: "There is no such field",
        }))
      : [
          {
            type: issue.message === FIELD_REQUIRED ? "missing" : issue.code,
            loc: [...loc, ...issue.path],
            msg: issue.message,
          },
        ],
  );
  throw new InvalidRequest(issues.slice(0, MAX_ISSUES));
}

export async function answerError(site: Site, error: unknown, http: Context): Promise<Response> {
  // The input is never echoed, since it may hold a password.
  if (error instanceof InvalidRequest)
    return http.json({ detail: error.issues.map((issue) => ({ ...issue, input: null })) }, 422);

  const record = toErrorRecord(error);
  if (!MillraceError.is(error)) {
    const trace = await masked(site, `${record.message}\n${record.stack}`);
    site.notify("error", `${http.req.method} ${http.req.path} failed: ${trace}`);
    const detail = "The server failed. Its console has the cause.";
    return http.json({ detail, code: "server/failed", message: detail, remedy: "" }, 500);
  }

  const { code } = record;
  const status = (error.httpStatus ?? 400) as ContentfulStatusCode;
  if (status === 401) http.header("WWW-Authenticate", "Bearer");
  if (error instanceof TooManyGuesses) http.header("Retry-After", String(error.seconds));
  // Only an operator's calls reach user code. Masking what others typed would confirm their guesses.
  const masksAll = http.get("masksErrors") && !code.startsWith("store/");
  const quotesLoadErrors = code === "dag/unknown";
  const message = masksAll ? await masked(site, record.message) : record.message;
  const remedy = masksAll || quotesLoadErrors ? await masked(site, record.remedy) : record.remedy;
  return http.json({ detail: `${message} ${remedy}`, code, message, remedy }, status);
}

function masked({ runner }: Site, words: string): Promise<string> {
  return viewText(runner, words).catch(() => "The database cannot be read.");
}
