import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { refusal } from "@millrace/core";
import { syncToDisk } from "../project/sync-to-disk.ts";
import { readTextFile } from "../project/text-file.ts";
import { writeWhole } from "../project/write-whole.ts";
import { parseJsonInput } from "./inputs.ts";
import { tell } from "./terminal.ts";

/** Reads a file as YAML if its name says so, and otherwise as JSON. */
export async function readDataFile(path: string): Promise<unknown> {
  const text = readTextFile(path);
  if (!/\.ya?ml$/i.test(path)) return parseJsonInput(text, path);
  const { parseDocument, visit } = await import("yaml");
  const document = parseDocument(text);
  const [error] = document.errors;
  if (error)
    throw refusal(
      "cli/invalid-yaml",
      `${path} is not valid YAML (line ${error.linePos?.[0].line}).`,
      "Check the indentation and the quotes there.",
    );
  // A password such as 0123 or 1e5 must not pass through a number.
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "number" && String(node.value) !== node.source)
        node.value = node.source;
    },
  });
  return document.toJS();
}

/** Writes to stdout for `-` or /dev/stdout, and otherwise to a file that only its owner can read. */
export function writeExport(path: string, text: string, what: string): void {
  if (path === "-" || path === "/dev/stdout") return void process.stdout.write(text);
  const target = existsSync(path) ? realpathSync(path) : resolve(path);
  if (statSync(target, { throwIfNoEntry: false })?.isFile() === false) {
    throw refusal(
      "cli/unwritable",
      `${path} is a folder, a pipe or a device, and not a file.`,
      "Give the name of a file, or - for stdout.",
    );
  }
  writeWhole(target, text);
  syncToDisk(dirname(target));
  tell(`Wrote ${what} to ${path}.`);
}

export function asJsonFile(data: unknown): string {
  return `${JSON.stringify(data, null, 2)}\n`;
}

/** Writes YAML 1.1, which Python reads and which quotes words such as "no". */
export async function asYaml(data: unknown): Promise<string> {
  return (await import("yaml")).stringify(data, { version: "1.1" });
}
