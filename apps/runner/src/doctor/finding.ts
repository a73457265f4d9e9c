import { MillraceError } from "@millrace/core";
import { toErrorRecord } from "@millrace/core/engine";

export interface Finding {
  readonly check: string;
  /** A "warning" is something that may be intended, or is not wrong yet. */
  readonly status: "ok" | "warning" | "error";
  readonly message: string;
  readonly remedy: string | null;
}

export function ok(check: string, message: string): Finding {
  return { check, status: "ok", message, remedy: null };
}

export function warning(check: string, message: string, remedy: string): Finding {
  return { check, status: "warning", message, remedy };
}

export function problem(check: string, message: string, remedy: string): Finding {
  return { check, status: "error", message, remedy };
}

export function failure(check: string, error: unknown): Finding {
  const { message, remedy } = toErrorRecord(error);
  return problem(
    check,
    message,
    MillraceError.is(error) ? remedy : "Mend that, then run this again.",
  );
}
