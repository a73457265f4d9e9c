import { MillraceError, refusal } from "@millrace/core";

/** Names a failure of the server or of the way to it. `place` says which server, without a password. */
export function explainPostgres(place: string, cause: unknown): MillraceError | undefined {
  const { code = "", severity, message } = cause as Error & { code?: string; severity?: string };
  const stall = (details: { code: string; message: string; remedy: string }): MillraceError =>
    new MillraceError({ ...details, retryable: true, cause });

  if (code === "55P03" || code === "40P01") {
    return stall({
      code: "store/locked",
      message: `The database ${place} is locked by another program.`,
      remedy: "End that program's transaction.",
    });
  }
  if (code === "53100") {
    return stall({
      code: "store/disk-full",
      message: `The database ${place} cannot be written: its disk is full.`,
      remedy: "Free some space on that disk.",
    });
  }
  if (/^(28|3D)|^42501/.test(code)) {
    return refusal(
      "store/refused",
      `The database ${place} refuses Millrace: ${message}.`,
      "Check the user, the password and the database in MILLRACE_DATABASE_URL. The user must be able to create schemas.",
    );
  }
  // An error without a severity comes from the socket and not from the server.
  if (severity === undefined || /^(08|53|57|25P03|25006)/.test(code)) {
    return stall({
      code: "store/unreachable",
      message: `The database ${place} cannot be reached: ${message || code}.`,
      remedy: "Check that the server runs, and MILLRACE_DATABASE_URL.",
    });
  }
  return undefined;
}
