import { type Command, commandStart, type Findings, unquoted, type Word } from "./findings.ts";
import { judgeCommand } from "./judge-command.ts";

const OPENS = /^(?:\{|if|for|select|while|until|case)$/;
const CLOSES = /^(?:\}|fi|done|esac)$/;

/** Gathers the words of one list into commands, and notes whose output goes where. */
export class Pipelines {
  current: Command;
  readonly #findings: Findings;
  /** For each compound command that is open, how many commands came before it, and the scope around it. */
  readonly #open: { from: number; scope: string }[] = [];
  /** The next compound command is the body of this function. */
  #declared: string | undefined;
  /** The commands of the compound one that has just ended. A pipe or a file takes the output of all. */
  #ended: Command[] = [];

  constructor(findings: Findings) {
    this.#findings = findings;
    this.current = newCommand(findings.depth);
  }

  add(word: Word, startsCommand: boolean): void {
    const findings = this.#findings;
    const [first, second] = this.current.words;
    const isBody = first?.text === "function" && word.text === "{";
    if (isBody || (startsCommand && OPENS.test(word.text))) {
      this.#open.push({ from: findings.commands.length, scope: findings.scope });
      findings.scope = (isBody ? second?.text : this.#declared) ?? findings.scope;
      findings.functions.add(findings.scope);
    }
    const closed = startsCommand && CLOSES.test(word.text) && this.#open.pop();
    if (closed) {
      this.#endCompound(closed.from);
      findings.scope = closed.scope;
    }
    this.#declared = undefined;
    this.current.words.push(word);
  }

  redirect(operator: string, word: Word): void {
    for (const reader of [this.current, ...this.#ended.filter(isRead)]) {
      if (/^0?<<<$/.test(operator)) reader.texts.push(word);
      if (/^0?<$/.test(operator)) reader.files.push(word);
    }
    if (!/^[1&]?>[>|]?$/.test(operator)) return;
    const writers = [...this.#ended, this.current];
    for (const command of writers) command.isRedirected = true;
    this.#findings.writes(word, writers);
  }

  /** `scan` reads the commands between parentheses. */
  group(scan: () => void): void {
    const { words } = this.current;
    if (commandStart(words) < words.length) this.#declared = words.at(-1)?.text;
    this.finish();
    const from = this.#findings.commands.length;
    scan();
    this.#endCompound(from);
  }

  pipe(): void {
    const piped = [...this.#ended, this.current];
    this.finish();
    this.current = newCommand(this.#findings.depth, piped);
  }

  finish(): void {
    const { words, piped } = this.current;
    this.#ended = [];
    // A pipeline goes on over a line break.
    if (words.length === 0 && piped.length > 0) return;
    judgeCommand(words, this.#findings);
    this.#noteWhereWordsGo();
    this.#findings.commands.push(this.current);
    this.current = newCommand(this.#findings.depth);
  }

  #noteWhereWordsGo(): void {
    const [findings, command] = [this.#findings, this.current];
    const [program, ...args] = command.words.slice(commandStart(command.words));
    const name = unquoted(program);
    if (name === "tee") for (const file of args) findings.writes(file, [command]);
    if (name === "read") for (const word of args) findings.reads(unquoted(word), command);
    if (name === "set") findings.passes(findings.scope, args.slice(args[0]?.text === "--" ? 1 : 0));
    if (findings.functions.has(name)) findings.passes(name, args);
  }

  #endCompound(from: number): void {
    const { commands, depth } = this.#findings;
    this.#ended = commands.slice(from).filter((command) => command.depth === depth);
  }
}

export function newCommand(depth: number, piped: readonly Command[] = []): Command {
  return { words: [], depth, texts: [], files: [], piped, isRedirected: false };
}

function isRead({ words }: Command): boolean {
  return unquoted(words[commandStart(words)]) === "read";
}
