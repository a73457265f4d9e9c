import { MillraceError, notFound, refusal } from "../errors.ts";

const MISSING_CODES = ["value/missing", "variable/missing"];

export function missingValue(message: string, cause?: unknown): MillraceError {
  return refusal("value/missing", message, "Give the handle a fallback with `.or(value)`.", cause);
}

export function missingVariable(name: string): MillraceError {
  return notFound(
    "variable/missing",
    `The variable "${name}" is not set.`,
    `Add it with: millrace variables set ${name} VALUE`,
  );
}

export function missingConnection(connId: string, connType = "TYPE"): MillraceError {
  return notFound(
    "connection/missing",
    `The connection "${connId}" does not exist.`,
    `Add it with: millrace connections add ${connId} --conn-uri '${connType}://LOGIN:PASSWORD@HOST'`,
  );
}

/** Whether `.or` covers this error. */
export function isMissing(error: unknown): boolean {
  return MillraceError.is(error) && MISSING_CODES.includes(error.code);
}
