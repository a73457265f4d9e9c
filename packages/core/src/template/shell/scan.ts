import { checkNesting } from "../language/limits.ts";
import { HOLE, matchAt } from "../pieces.ts";
import {
  ASSIGNMENT,
  type Command,
  commandStart,
  Findings,
  type Quoting,
  type Word,
} from "./findings.ts";
import type { Hazard } from "./hazards.ts";
import { innerScripts, passArguments } from "./inner-scripts.ts";
import { judgeCode } from "./judge-code.ts";
import { newCommand, Pipelines } from "./pipelines.ts";

const BLANKS = /(?:[ \t]|\\\n)+/y;
const COMMENT = /#[^\n]*/y;
const REDIRECTION = /(?:\d+|\{\w+\})?(?:<<<|<<-?|[<>]&|>>|>\||<>|[<>](?!\())|&>>?/y;
const NAME = /[\d@*]|\w*/y;
const PARAMETER = /[#!]?(?:\w+|[-@*#?$!])?/y;
const PARAMETER_OPERATOR = /:?[-=+?]|[#%/^,]/y;
const WORD_END = " \t\n;&|()<>";

interface HereDocument {
  readonly delimiter: string;
  readonly quoted: boolean;
  readonly stripsTabs: boolean;
  readonly reader: Command;
}

/**
 * Reads a script as bash does, far enough to know where each hole stands. Values never enter the
 * script's text, so this decides only how to quote each expansion and where quoting is not enough.
 */
export function scanScript(script: string): Findings {
  const findings = new Findings();
  new Scanner(script, findings, 0).commands();
  // The list grows as inner scripts are read, so theirs are found too.
  for (const [index, command] of findings.commands.entries())
    for (const inner of innerScripts(command)) {
      findings.scope = `#${index}`;
      passArguments(findings, command, inner);
      new Scanner(inner.text, findings, 0).commands();
    }
  judgeCode(findings);
  return findings;
}

class Scanner {
  readonly #text: string;
  readonly #findings: Findings;
  #depth: number;
  #position = 0;
  #hereDocuments: HereDocument[] = [];

  constructor(text: string, findings: Findings, depth: number) {
    this.#text = text;
    this.#findings = findings;
    this.#depth = depth;
  }

  /** Reads up to the end, or through the parenthesis that closes this list of commands. */
  commands(parenthesized = false): void {
    const list = new Pipelines(this.#findings);
    let inTest = false;
    let openCases = 0;
    while (this.#skipBlanks()) {
      const { words } = list.current;
      const redirection = inTest ? "" : this.#take(REDIRECTION);
      if (redirection) this.#redirection(redirection, list);
      else if (this.#atWord()) {
        const startsCommand = commandStart(words) === words.length;
        const word = this.#word(startsCommand && !inTest);
        if (startsCommand && word.text === "case") openCases++;
        if (startsCommand && word.text === "esac") openCases--;
        if (startsCommand && word.text === "[[") inTest = true;
        if (word.text === "]]") inTest = false;
        list.add(word, startsCommand);
        if (word.text === "]]" || (word.text === "{" && words[0]?.text === "function"))
          list.finish();
      } else if (!inTest && this.#accept("((")) {
        this.#arithmetic("(", ")", 2);
        list.finish();
      } else {
        const operator = this.#next();
        if (operator === "\n") this.#hereDocumentBodies();
        if (inTest) continue;
        if (operator === "|" && !this.#accept("|")) list.pipe();
        else if (operator === "(") list.group(() => this.#nested(() => this.commands(true)));
        else list.finish();
        // Inside `case`, a lone closing parenthesis ends a pattern.
        if (operator === ")" && parenthesized && openCases <= 0) return;
      }
    }
    list.finish();
  }

  /** Skips blanks and a comment, and tells whether anything is left. */
  #skipBlanks(): boolean {
    this.#take(BLANKS);
    this.#literal(this.#take(COMMENT), "bare");
    return !this.#done();
  }

  #atWord(): boolean {
    return !this.#done() && (!WORD_END.includes(this.#peek()) || this.#at("<(") || this.#at(">("));
  }

  #word(mayAssign: boolean, inArray = false): Word {
    return this.#findings.word(() => this.#wordText(mayAssign, inArray));
  }

  #wordText(mayAssign: boolean, inArray: boolean): string {
    const start = this.#position;
    const soFar = (): string => this.#text.slice(start, this.#position);
    while (this.#atWord() || (this.#at("(") && ASSIGNMENT.exec(soFar())?.[0] === soFar())) {
      if (this.#accept("<(") || this.#accept(">(")) this.#substitution(() => this.commands(true));
      else if (this.#accept("(")) this.#nested(() => this.#arrayItems());
      else if (this.#at("[") && (inArray ? !soFar() : mayAssign && /^[a-z_]\w*$/i.test(soFar()))) {
        this.#position++;
        this.#arithmetic("[", "]");
      } else this.#unquoted();
    }
    return soFar();
  }

  #arrayItems(): void {
    const words: Word[] = [];
    while (this.#skipBlanks() && !this.#accept(")")) {
      if (this.#atWord()) words.push(this.#word(false, true));
      else this.#position++;
    }
    // An array often holds a command that is run later.
    this.#findings.commands.push({ ...newCommand(this.#findings.depth), words });
  }

  #redirection(operator: string, list: Pipelines): void {
    this.#take(BLANKS);
    const word = this.#word(false);
    const { text, holes } = word;
    // Bash expands the word after >& a second time when it is not a number.
    if (operator.endsWith("&")) this.#findings.forbid(holes, "descriptor");
    list.redirect(operator, word);
    if (!/(?<!<)<<-?$/.test(operator)) return;
    this.#findings.forbid(holes, "delimiter");
    this.#hereDocuments.push({
      delimiter: text.replace(/\\(.)|'([^']*)'|"([^"]*)"/g, "$1$2$3"),
      quoted: /['"\\]/.test(text),
      stripsTabs: operator.endsWith("-"),
      reader: list.current,
    });
  }

  #hereDocumentBodies(): void {
    for (const { delimiter, quoted, stripsTabs, reader } of this.#hereDocuments.splice(0)) {
      let body = "";
      while (!this.#done()) {
        const line = this.#take(quoted ? /[^\n]*/y : /[^\n\\]*(?:\\.?[^\n\\]*)*/sy);
        this.#position++;
        if ((stripsTabs ? line.replace(/^\t+/, "") : line) === delimiter) break;
        body += `${line}\n`;
      }
      const text = this.#findings.word(() => {
        if (quoted) this.#forbidding("quotedDocument", () => this.#literal(body, "bare"));
        else new Scanner(body, this.#findings, this.#depth).#doubleQuoted(undefined);
        return "";
      });
      reader.texts.push(text);
    }
  }

  /** One character, quoted string or expansion where quotes have their usual meaning. */
  #unquoted(): void {
    if (this.#accept("'")) this.#literal(this.#take(/[^']*'?/y), "single");
    else if (this.#accept("$'")) {
      while (!this.#done() && !this.#accept("'")) {
        if (this.#accept("\\")) this.#escaped();
        else this.#literal(this.#next(), "ansi");
      }
    } else if (this.#accept('"')) this.#doubleQuoted('"');
    else this.#expandable("bare");
  }

  /** Also reads the body of a here-document, which no character closes. */
  #doubleQuoted(closer: '"' | undefined): void {
    while (!this.#done() && !(closer && this.#accept(closer))) this.#expandable("double", closer);
  }

  #expandable(quoting: "bare" | "double", closer?: '"'): void {
    if (this.#accept("\\")) this.#escaped();
    else if (this.#accept("$$")) return;
    else if (this.#accept("$((")) this.#arithmetic("(", ")", 2);
    else if (this.#accept("$[")) this.#arithmetic("[", "]");
    else if (this.#accept("$(")) this.#substitution(() => this.commands(true));
    else if (this.#accept("${")) this.#nested(() => this.#parameter(quoting === "double"));
    else if (this.#accept("`")) this.#backticks(closer !== undefined);
    else if (this.#accept(`$${HOLE}`)) {
      this.#forbidding("dollar", () => this.#literal(HOLE, quoting));
    } else if (this.#accept("$"))
      this.#findings.expands(matchAt(NAME, this.#text, this.#position), false);
    else this.#literal(this.#next(), quoting);
  }

  #escaped(): void {
    this.#forbidding("backslash", () => this.#literal(this.#next(), "bare"));
  }

  #backticks(inDoubleQuotes: boolean): void {
    const body = this.#take(/(?:[^`\\]+|\\.?)*/sy);
    this.#position++;
    const script = body.replace(inDoubleQuotes ? /\\([\\`$"])/g : /\\([\\`$])/g, "$1");
    this.#substitution(() => new Scanner(script, this.#findings, this.#depth).commands());
  }

  #parameter(inDoubleQuotes: boolean): void {
    const rest = (): void => {
      while (!this.#done() && !this.#accept("}")) {
        if (inDoubleQuotes && (this.#at("'") || this.#at("$'"))) {
          // Whether these quote anything depends on the operator and on the version of bash.
          this.#forbidding("nestedQuotes", () => this.#unquoted());
        } else this.#unquoted();
      }
    };
    this.#findings.expands(
      this.#take(PARAMETER),
      /^(\[[@*]\])?@Q/.test(this.#text.slice(this.#position, this.#position + 5)),
    );
    if (this.#accept("[")) this.#arithmetic("[", "]");
    if (this.#take(PARAMETER_OPERATOR)) rest();
    else if (this.#accept(":")) this.#arithmetic("{", "}");
    else this.#forbidding("name", rest);
  }

  #arithmetic(opener: string, closer: string, alreadyOpen = 1): void {
    const start = this.#position;
    this.#forbidding("arithmetic", () => {
      for (let open = alreadyOpen; open > 0 && !this.#done(); ) {
        if (this.#accept(opener)) open++;
        else if (this.#accept(closer)) open--;
        else this.#nested(() => this.#unquoted());
      }
    });
    this.#findings.evaluates(this.#text.slice(start, this.#position));
  }

  #substitution(scan: () => void): void {
    const outer = this.#hereDocuments.splice(0);
    this.#findings.depth++;
    this.#nested(scan);
    this.#findings.depth--;
    this.#hereDocuments.unshift(...outer);
  }

  #nested(scan: () => void): void {
    checkNesting(++this.#depth);
    scan();
    this.#depth--;
  }

  #forbidding(hazard: Hazard, scan: () => void): void {
    const from = this.#findings.count;
    scan();
    this.#findings.forbid(this.#findings.since(from), hazard);
  }

  #literal(text: string, quoting: Quoting): void {
    for (const character of text) if (character === HOLE) this.#findings.add(quoting);
  }

  #done(): boolean {
    return this.#position >= this.#text.length;
  }

  #peek(): string {
    return this.#text.charAt(this.#position);
  }

  #next(): string {
    return this.#text.charAt(this.#position++);
  }

  #at(text: string): boolean {
    return this.#text.startsWith(text, this.#position);
  }

  #accept(text: string): boolean {
    const found = this.#at(text);
    if (found) this.#position += text.length;
    return found;
  }

  #take(pattern: RegExp): string {
    const text = matchAt(pattern, this.#text, this.#position);
    this.#position += text.length;
    return text;
  }
}
