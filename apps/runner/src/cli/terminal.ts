import { createInterface } from "node:readline";
import { styleText } from "node:util";
import { refusal } from "@millrace/core";

type Style = Parameters<typeof styleText>[0];

export function paint(
  style: Style,
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return stream.isTTY && stream.hasColors()
    ? styleText(style, text, { validateStream: false })
    : text;
}

/** Removes the control codes by which text could take over a terminal. A terminal keeps colours. */
export function printable(text: string): string {
  return text.replace(
    // oxlint-disable-next-line no-control-regex
    /(\u001b\[[\d;]*m)|[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/g,
    (_all, colour?: string) => (colour ? (process.stdout.isTTY ? colour : "") : "\ufffd"),
  );
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Writes a message for people to stderr, apart from the output that a script reads. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function warn(text: string): void {
  tell(`${paint("yellow", "Warning:", process.stderr)} ${text}`);
}

/** Throws unless the answer on stdin is yes. */
export async function confirm(question: string): Promise<void> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) tell("");
  if (!/^y(es)?$/i.test(String(value).trim()))
    throw refusal(
      "cli/not-confirmed",
      "Nothing was changed.",
      "Answer y, or add --yes to go ahead without being asked.",
    );
}
