import { tooLarge } from "@millrace/core/engine";

const MAX_VALUE_BYTES = 1024 * 1024;
/** Each secret is searched for, in several spellings, in every line of every log. */
const MAX_SECRET_BYTES = 32 * 1024;

export function checkSizes(
  kind: "Connection" | "Variable",
  name: string,
  text: string,
  secretsOf: () => readonly string[],
): void {
  if (Buffer.byteLength(text) > MAX_VALUE_BYTES) {
    throw tooLarge(
      "secret/too-large",
      `${kind} "${name}" is over the size limit of 1 MiB.`,
      "Keep the data in a file or a table, and store its name.",
    );
  }
  if (Buffer.byteLength(secretsOf().join("")) > MAX_SECRET_BYTES) {
    throw tooLarge(
      "secret/too-large",
      `The secrets in ${kind.toLowerCase()} "${name}" are over the size limit of 32 KiB.`,
      "Keep them in a file, and store its path.",
    );
  }
}
