import { MillraceError } from "@millrace/core";

/** Tells whether the database itself failed, so that the same write can succeed later. */
export function isStall(error: unknown): error is MillraceError {
  return MillraceError.is(error) && error.code.startsWith("store/") && error.retryable;
}

export function stall(
  code: string,
  message: string,
  remedy: string,
  cause: unknown,
): MillraceError {
  return new MillraceError({ code, message, remedy, retryable: true, cause, httpStatus: 503 });
}
