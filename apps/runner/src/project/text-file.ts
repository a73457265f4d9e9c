import { readFileSync, statSync } from "node:fs";
import { refusal } from "@millrace/core";

/** `-` stands for stdin. */
export function readTextFile(path: string): string {
  try {
    const bytes = readFileSync(path === "-" ? 0 : path);
    // While its latest stat is of a pipe, Node follows no links and so cannot find installed packages.
    statSync(".");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw refusal("cli/unreadable", `${path} is not UTF-8 text.`, "Save it as UTF-8.");
    throw refusal(
      "cli/unreadable",
      `${path} cannot be read (${code}).`,
      "Check its path and its permissions.",
    );
  }
}
