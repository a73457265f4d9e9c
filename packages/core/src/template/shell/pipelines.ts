import { type Command, commandStart, type Findings, unquoted, type Word } from "./findings.ts";
import { judgeCommand } from "./judge-command.ts";

const OPENS = /^(?:\{|if|for|select|while|until|case)$/;
const CLOSES = /^(?:\}|fi|done|esac)$/;

/** Gathers the words of one list into commands, and notes whose output goes where. */
export class Pipelines {
  current: Command;
  readonly #findings: Findings;
  /** For each compound command that is open, how many commands came before it. */
  readonly #open: number[] = [];
  /** The commands of the compound one that has just ended. A pipe or a file takes the output of all. */
  #ended: Command[] = [];

  constructor(findings: Findings) {
    this.#findings = findings;
    this.current = this.#command([]);
  }

  add(word: Word, startsCommand: boolean): void {
    if (startsCommand && OPENS.test(word.text)) this.#open.push(this.#findings.commands.length);
    if (startsCommand && CLOSES.test(word.text)) this.#endCompound(this.#open.pop() ?? 0);
    this.current.words.push(word);
  }

  redirect(operator: string, word: Word): void {
    if (/^0?<<<$/.test(operator)) this.current.texts.push(word);
    if (/^0?<$/.test(operator)) this.current.files.push(word);
    if (!/^[1&]?>[>|]?$/.test(operator)) return;
    const writers = [...this.#ended, this.current];
    for (const command of writers) command.isRedirected = true;
    this.#findings.writes(word, writers);
  }

  /** `scan` reads the commands between parentheses. */
  group(scan: () => void): void {
    this.finish();
    const from = this.#findings.commands.length;
    scan();
    this.#endCompound(from);
  }

  pipe(): void {
    const piped = [...this.#ended, this.current];
    this.finish();
    this.current = this.#command(piped);
  }

  finish(): void {
    const { words, piped } = this.current;
    this.#ended = [];
    // A pipeline goes on over a line break.
    if (words.length === 0 && piped.length > 0) return;
    judgeCommand(words, this.#findings);
    const [program, ...files] = words.slice(commandStart(words));
    if (unquoted(program) === "tee")
      for (const file of files) this.#findings.writes(file, [this.current]);
    this.#findings.commands.push(this.current);
    this.current = this.#command([]);
  }

  #endCompound(from: number): void {
    const { commands, depth } = this.#findings;
    this.#ended = commands.slice(from).filter((command) => command.depth === depth);
  }

  #command(piped: readonly Command[]): Command {
    const { depth } = this.#findings;
    return { words: [], depth, texts: [], files: [], piped, isRedirected: false };
  }
}
