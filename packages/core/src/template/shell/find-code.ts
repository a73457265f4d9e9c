// Finds where one simple command is given code to run.
import { HOLE } from "../pieces.ts";
import { commandStart, unquoted, type Word } from "./findings.ts";
import type { Hazard } from "./hazards.ts";
import { type Program, PROGRAMS, RUNS_NOTHING, TAKES_TWO, WRAPPER } from "./programs.ts";

/** The words are given by their places in the command. */
export interface Code {
  readonly hazard: Hazard;
  readonly words: readonly number[];
  /** This word names the file that is run. */
  readonly file?: number;
  readonly isInput?: boolean;
}

const SHELL = /^(?:ba|da|z|m?k|a)?sh$/;
/** Options of a shell whose value is the next word. */
const SHELL_VALUED = /^[-+][a-z]*o$|^--(?:rcfile|init-file)$/i;
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0)$/;
const SCRIPT_FILE = /\.(py|sh|[cm]?[jt]s|rb|pl)$/;
/** A user or a container is often named after a program. */
const NAMES_SOMETHING = /^(-u|-g|--user|--name|-name)$/;

/** Gives `python` for /usr/bin/python3.12, `$PYTHON_BIN` and `$(which python3)` alike. */
export function programName(text: string): string {
  const last = text.slice(text.lastIndexOf("/") + 1).toLowerCase();
  if (!last.startsWith("$")) return last.replace(/(?<=[a-z])[\d.]*(\.exe)?$/, "");
  const parts = last.match(/[a-z]+/g) ?? [];
  return (
    parts.find((part) => /^(ssh|bash)$/.test(part) || programOf(part)) ??
    last.replace("$shell", "sh")
  );
}

function programOf(name: string): Program | undefined {
  return PROGRAMS.find(({ names }) => names.test(name));
}

/** `valueOf` gives what the script assigns to a variable, which may be a program's name. */
export function findCode(words: readonly Word[], valueOf: (word: Word) => string): Code[] {
  const texts = words.map(unquoted);
  const start = commandStart(words);
  if (words[start]) texts[start] = valueOf(words[start]);
  return codeIn(texts, start);
}

function codeIn(texts: readonly string[], start: number): Code[] {
  const found: Code[] = [];
  // Behind a program that we do not know, only an option such as -c shows that a word is a command.
  let isCommand = true;
  let xargs: number | undefined;
  for (let at = start; at < texts.length; at++) {
    const before = at > start ? (texts[at - 1] as string) : "";
    if (NAMES_SOMETHING.test(before)) continue;
    const name = programName(texts[at] as string);
    if (RUNS_NOTHING.test(name) && isCommand && !before.startsWith("-")) break;
    const code = codeOf(name, texts, at + 1, isCommand && (name !== "." || at === start));
    if (code) found.push(xargs === undefined ? code : fedByXargs(code, texts, xargs));
    if (name === "xargs") xargs = at;
    if (at === start ? !WRAPPER.test(name) : code?.words.length) isCommand = false;
    if (SCRIPT_FILE.test(name) && !before.startsWith("-")) isCommand = false;
  }
  return found;
}

function codeOf(
  name: string,
  texts: readonly string[],
  from: number,
  isCommand: boolean,
): Code | undefined {
  if (SHELL.test(name)) return codeOfShell(texts, from, isCommand);
  const program = programOf(name);
  if (program) return codeOfProgram(program, texts, from, isCommand);
  return isCommand ? codeOfLauncher(name, texts, from) : undefined;
}

/** Finds the code of a program that hands its words on to a shell or a server. */
function codeOfLauncher(name: string, texts: readonly string[], from: number): Code | undefined {
  const rest = (): number[] => [...texts.keys()].slice(from);
  const shellCode = (words: number[]): Code | undefined =>
    words.length > 0 ? { hazard: "innerShell", words } : undefined;
  const valuesOf = (option: RegExp): number[] =>
    rest().flatMap((at) => {
      const match = option.exec(texts[at] as string);
      return match ? at + Number(match[0] === texts[at]) : [];
    });

  switch (name) {
    case "ssh":
    case "autossh":
      return codeOfSsh(texts, from);
    case "su":
    case "script":
      return shellCode(valuesOf(/^(-[a-z]*c$|--command=?)/));
    case "runuser":
    case "flock":
      // Otherwise the option belongs to the command that they start.
      return shellCode(valuesOf(/^(-c$|--command=?)/).filter((at) => isOwnOption(texts, from, at)));
    case "env":
      return shellCode(valuesOf(/^(-S|--split-string=?)/).filter((at) => at <= from + 2));
    case "gcloud":
      return texts.includes("ssh") ? { hazard: "ssh", words: valuesOf(/^--command=?/) } : undefined;
    case "bq":
      return texts.includes("query") ? codeOfBigQuery(texts, rest()) : undefined;
    case "watch":
      return shellCode(rest().filter((at) => texts[at - 1] !== "-n"));
    case "parallel": {
      const end = texts.findIndex((text) => text.startsWith(":::"));
      return shellCode(rest().filter((at) => (end < 0 || at < end) && !isJobCount(texts, at)));
    }
  }
  const isUnknown = name.startsWith("$") || name.includes(HOLE);
  if (!isUnknown || !texts.slice(from, from + 3).some((text) => /^-[ce]$/.test(text)))
    return undefined;
  // The program is known only at run time, but a call in the value of -c or -e is code in any language.
  const calls = valuesOf(/^-[ce]$/).filter((at) => /\w\(/.test(texts[at] ?? ""));
  return calls.length > 0 ? { hazard: "interpreter", words: calls } : undefined;
}

/** Only a lock file or a user's name comes before such an option, and no command. */
function isOwnOption(texts: readonly string[], from: number, value: number): boolean {
  return texts.slice(from, value).filter((text) => !/^(-|\d+$)/.test(text)).length <= 1;
}

function isJobCount(texts: readonly string[], at: number): boolean {
  return texts[at]?.startsWith("-j") || /^(-j|--jobs)$/.test(texts[at - 1] ?? "");
}

function codeOfBigQuery(texts: readonly string[], rest: readonly number[]): Code {
  const words = rest.filter((at) => /^(?!--\w)\s*\S+\s/.test(texts[at] as string));
  return { hazard: "sql", words, isInput: words.length === 0 };
}

function codeOfShell(texts: readonly string[], from: number, isCommand: boolean): Code | undefined {
  let next = from;
  while (/^[-+]/.test(texts[next] ?? "")) next += SHELL_VALUED.test(texts[next] ?? "") ? 2 : 1;
  const has = (flag: RegExp): boolean => texts.slice(from, next).some((one) => flag.test(one));
  const hazard = "innerShell";
  if (has(/^-[a-z]*c[a-z]*$/)) return { hazard, words: [next] };
  if (!isCommand && texts[from - 2]?.startsWith("-")) return undefined;
  const isInput = has(/^-[a-z]*s[a-z]*$/) || STANDARD_INPUT.test(texts[next] ?? "-");
  return isInput ? { hazard, words: [], isInput } : { hazard, words: [], file: next };
}

/** All words after the host are joined, and the far side's shell reads them. */
function codeOfSsh(texts: readonly string[], from: number): Code {
  const words: number[] = [];
  let at = from;
  for (let hasHost = false; at < texts.length; at++) {
    const text = texts[at] as string;
    if (text.startsWith("-")) {
      if (/^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/.test(text)) at++;
      if (/^(-o)?(proxy|local|remote)command/i.test(texts[at] ?? "")) words.push(at);
    } else if (hasHost) break;
    else hasHost = true;
  }
  const remote = texts.slice(at).join(" ");
  const isInput =
    remote === "" ||
    remote
      .split(/&&|;|\n/)
      .some((command) => codeIn(command.trim().split(/\s+/), 0).some((code) => code.isInput));
  return { hazard: "ssh", words: [...words, ...[...texts.keys()].slice(at)], isInput };
}

type OptionKind = "code" | "file" | "valued" | "attached";

/** Tells what an option takes, and whether that is in the same word. */
function readOption(program: Program, text: string): [OptionKind, isJoined: boolean] | undefined {
  const kindOf = (option: string): OptionKind | undefined =>
    (["code", "file", "valued", "attached"] as const).find(
      (kind) => option !== "" && program[kind]?.split(" ").includes(option),
    );
  const [name = ""] = text.split("=", 1);
  const whole = kindOf(name);
  if (whole) return [whole, name !== text];
  // SQLite's long options have one dash.
  if (!/^-[^-]/.test(text) || program.operands === "queries") return undefined;
  for (let at = 1; at < text.length; at++) {
    const kind = kindOf(`-${text[at]}`);
    if (kind) return [kind, at < text.length - 1];
  }
  return undefined;
}

function codeOfProgram(
  program: Program,
  texts: readonly string[],
  from: number,
  isCommand: boolean,
): Code | undefined {
  const { hazard, operands: role } = program;
  const [words, extra, operands]: [number[], number[], number[]] = [[], [], []];
  let file: number | undefined;
  let hasOptions = true;
  for (let at = from; at < texts.length; at++) {
    const text = texts[at] as string;
    const [kind, isJoined] = (hasOptions && readOption(program, text)) || [];
    if (kind === "attached") continue;
    if (kind === "code" && readOption(program, texts[at + 1] ?? "")?.[0] === "code" && !isJoined)
      continue;
    if (kind) {
      if (!isJoined) at += TAKES_TWO.test(text) ? 2 : 1;
      if (kind === "code") words.push(at);
      if (kind === "file") file = at;
      if (text === "-cmd") extra.push(at);
      // Python gives all that follows to the code.
      if (kind !== "valued" && hazard === "python") break;
    } else if (text === "--") hasOptions = false;
    else if (!hasOptions || !/^-./.test(text)) {
      if (role === "script" && isValueOfUnknownOption(texts, at)) continue;
      operands.push(at);
      if (role === "script") break;
    }
  }
  if (!isCommand) return words.length > 0 && role !== "code" ? { hazard, words } : undefined;

  if (role === "queries") words.push(...operands.slice(1));
  if (words.length === 0 && file === undefined) {
    if (role === "code") words.push(operands[0] ?? texts.length);
    if (role === "script") file = operands[0];
  }
  const isInput =
    file === undefined
      ? words.length === 0
      : /^(-\w|--file=)?(-|\/dev\/stdin|\/dev\/fd\/0)$/.test(texts[file] ?? "");
  return { hazard, words: [...words, ...extra], file, isInput };
}

function isValueOfUnknownOption(texts: readonly string[], at: number): boolean {
  return /^--[\w-]+$/.test(texts[at - 1] ?? "") && /^\w+$/.test(texts[at] as string);
}

/** xargs puts its input into the words, in place of a marker or at their end, and not on standard input. */
function fedByXargs(code: Code, texts: readonly string[], xargs: number): Code {
  const option = /(?:^| )(?:-I ?(\S+)|(?:-i|--replace)(?:=(\S+))?(?= ))/.exec(
    texts.slice(xargs, code.words[0]).join(" "),
  );
  const marker = option && (option[1] ?? option[2] ?? "{}");
  const isInput = marker
    ? code.words.some((at) => texts[at]?.includes(marker))
    : code.hazard === "ssh" || code.words.includes(texts.length);
  return { ...code, isInput };
}
