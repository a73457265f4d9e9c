// A value that is passed safely to `bash -c` may still reach code inside that script.
import { findCode, programName } from "./find-code.ts";
import { type Command, type Findings, unquoted, type Word } from "./findings.ts";

interface InnerScript {
  readonly text: string;
  /** The place of its word in the command. */
  readonly at: number;
}

const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

/** Finds the scripts that a command gives to another shell. One with a hole is refused as it is. */
export function innerScripts({ words }: Command): InnerScript[] {
  return findCode(words, unquoted).flatMap(({ hazard, words: [at = -1, ...more] }) => {
    const word = words[at];
    if (hazard !== "innerShell" || !word || word.holes.length > 0 || more.length > 0) return [];
    const text = word.text.replace(
      QUOTED,
      (_, single?: string, double?: string, escaped?: string) =>
        single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? "",
    );
    return [{ text, at }];
  });
}

/** Gives the current scope the words after the script, from `$0` on, and what xargs adds to them. */
export function passArguments(findings: Findings, command: Command, { at }: InnerScript): void {
  const { scope } = findings;
  const [name, ...args] = command.words.slice(at + 1);
  if (name) findings.assigns(`${scope}:0`, name);
  findings.passes(scope, args);
  const isXargs = (word: Word): boolean => programName(unquoted(word)) === "xargs";
  if (!command.words.slice(0, at).some(isXargs)) return;
  for (const parameter of "0123456789@*") findings.reads(`${scope}:${parameter}`, command);
}
