// An error is retryable when trying again later can mend it. No message quotes a request or a
// reply, since either may hold the token.
import { MillraceError } from "@millrace/core";

export function unreachable(host: string, cause: unknown): MillraceError {
  return new MillraceError({
    code: "acme-name/unreachable",
    message: `${host} did not answer.`,
    remedy: "Check the connection's address, and that the service is up.",
    retryable: true,
    cause,
  });
}

export function rejected(status: number): MillraceError {
  const retryable = status === 408 || status === 429 || status >= 500;
  return new MillraceError({
    code: "acme-name/rejected",
    message: `The service answered with status ${status}.`,
    remedy: retryable ? "Try again later." : "Check the connection's address and token.",
    retryable,
  });
}
