import {
  ASSIGNMENT,
  commandStart,
  type Findings,
  ownHoles,
  unquoted,
  type Word,
} from "./findings.ts";
import type { Hazard } from "./hazards.ts";

const NUMERIC_COMPARISON = /^-(?:eq|ne|lt|le|gt|ge)$/;

/** Finds the arguments of one simple command that bash itself evaluates, however they are quoted. */
export function judgeCommand(words: readonly Word[], findings: Findings): void {
  const start = commandStart(words);
  for (const word of words.slice(0, start)) {
    const name = ASSIGNMENT.exec(word.text)?.[1];
    if (name) findings.assigns(name, word);
  }
  const command = unquoted(words[start]);
  const args = words.slice(start + 1);
  const after = (flag: RegExp): Word[] => args.filter((_, i) => flag.test(unquoted(args[i - 1])));
  const forbid = (some: Word[], hazard: Hazard): void => {
    for (const word of some) findings.forbid(word.holes, hazard);
  };
  const evaluate = (some: Word[]): void => {
    forbid(some, "arithmetic");
    for (const word of some) findings.evaluates(word.text);
  };

  switch (command) {
    case "let":
      return evaluate(args);
    case "[[":
      evaluate(args.filter((_, i) => NUMERIC_COMPARISON.test(unquoted(args[i + 1]))));
      evaluate(after(NUMERIC_COMPARISON));
      return forbid(after(/^-v$/), "name");
    case "[":
    case "test":
      return forbid(after(/^-v$/), "name");
    case "printf": {
      // As the format, a value could also begin with -v and so name a variable.
      const leading = unquoted(args[0]) === "-v" ? args.slice(1, 2) : [];
      const format = args.slice(leading.length * 2).find((word) => unquoted(word) !== "--");
      if (format) findings.forbid(ownHoles(format), "format");
      for (const word of leading) for (const arg of args) findings.assigns(unquoted(word), arg);
      return forbid(leading, "name");
    }
    case "read":
    case "unset":
      return forbid(
        args.filter((_, i) => !/^-\w*[dinNptu]$/.test(unquoted(args[i - 1])) || command !== "read"),
        "name",
      );
    case "for":
    case "select":
      for (const word of args.slice(2)) findings.assigns(unquoted(args[0]), word);
      return;
    case "declare":
    case "typeset":
    case "local":
    case "export":
    case "readonly":
      return judgeDeclaration(args, findings);
  }
}

function judgeDeclaration(args: readonly Word[], findings: Findings): void {
  const flags = args.map(unquoted).filter((text) => text.startsWith("-"));
  const has = (letter: RegExp): boolean => flags.some((flag) => letter.test(flag));
  for (const word of args) {
    const name = /^([a-z_]\w*)\+?=/i.exec(unquoted(word))?.[1];
    if (has(/i/)) {
      findings.forbid(word.holes, "arithmetic");
      findings.evaluates(word.text);
    }
    if (name === undefined || has(/n/)) findings.forbid(word.holes, "name");
    else findings.assigns(name, word);
    // Unless the parentheses are written out, bash reads the value as a list of words to expand.
    if (has(/[aA]/) && !/^\w+\+?=\(/.test(word.text)) {
      findings.forbid(word.holes, "array");
    }
  }
}
