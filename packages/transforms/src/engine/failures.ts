import { MillraceError, refusal } from "@millrace/core";
import { reasonOf } from "../files/file-errors.ts";

/** Stops a query whose input is not clean, so that it is run again with care. */
export const RECHECK_SQL = "error('millrace:recheck')";

/** Reaches a user only if a careful run, which looks before it reads, is surprised too. */
export class Recheck extends MillraceError {
  constructor() {
    super({
      code: "transform/input-changed",
      message: "An input file changed while it was being read.",
      remedy: "Have its writer finish under another name and then rename it, and run this again.",
      retryable: true,
    });
  }
}

const CSV_TROUBLE = /CSV Error on Line|CSV (Parser|Reader|File)|sniffing file|Invalid unicode/i;

/** Turns what DuckDB threw into what the user can act on. */
export function explainFailure(thrown: unknown): MillraceError {
  const text = reasonOf(thrown);
  if (text.startsWith("Invalid Input Error: millrace:recheck") || CSV_TROUBLE.test(text)) {
    return new Recheck();
  }
  // What follows quotes generated SQL and suggests settings that are not the user's to change.
  const message = text.split(/\n\s*\n|\nLINE \d/)[0] ?? text;
  if (message.startsWith("Out of Memory")) {
    return new MillraceError({
      code: "transform/out-of-memory",
      message: `The transform ran out of memory or of room to spill. ${message}`,
      remedy:
        "Raise MILLRACE_TRANSFORM_MEMORY, run fewer tasks at once, or point TMPDIR at a larger disk.",
      retryable: true,
    });
  }
  if (message.startsWith("IO Error")) {
    return new MillraceError({
      code: "transform/io-failed",
      message,
      remedy: "Check that the file is whole and that the disk has room.",
      retryable: true,
    });
  }
  if (/invalid (perl operator|escape sequence)/.test(message)) {
    return refusal(
      "transform/bad-pattern",
      `A regular expression cannot be used. ${message}`,
      "Patterns run on RE2, which has no look-around, back-reference or \\u escape.",
    );
  }
  if (/^Out of Range|Overflow/.test(message)) {
    return refusal(
      "transform/overflow",
      `A result is too large for its type. ${message}`,
      'Cast the operands to "float" or to a wider decimal first.',
    );
  }
  return refusal("transform/query-failed", message, "Mend the step or the file that this names.");
}
