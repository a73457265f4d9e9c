import type { MillraceError } from "../../errors.ts";
import { badSyntax } from "./errors.ts";
import type { Token } from "./lexer.ts";
import { checkNesting } from "./limits.ts";
import type { Arguments, Expression, Literal } from "./syntax.ts";

const CONSTANTS = new Map<string, Literal>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const KEYWORDS = ["and", "or", "not", "if", "else", "is", "in"];
const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "in"];
/** From the loosest to the tightest. */
const ARITHMETIC = [["+", "-"], ["~"], ["*", "/", "//", "%"], ["**"]];
const NO_ARGUMENTS: Arguments<Expression> = { positional: [], named: new Map() };

const literal = (value: Literal): Expression => ({ kind: "literal", value });

/** Reads the tokens of one tag, with Jinja's precedence. */
export class ExpressionParser {
  readonly #tokens: readonly Token[];
  #position = 0;
  #depth = 0;

  constructor(tokens: readonly Token[]) {
    this.#tokens = tokens;
  }

  accept(...texts: string[]): string | undefined {
    return this.#at(...texts) ? this.#tokens[this.#position++]?.text : undefined;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.#unexpected(`"${text}"`);
  }

  word(): string {
    const token = this.#tokens[this.#position];
    if (token?.kind !== "word") throw this.#unexpected("a name");
    this.#position++;
    return token.text;
  }

  end(): void {
    if (this.#position < this.#tokens.length) throw this.#unexpected("the end of the tag");
  }

  expression(): Expression {
    return this.#nested(() => {
      const yes = this.disjunction();
      if (!this.accept("if")) return yes;
      const test = this.disjunction();
      const no = this.accept("else") ? this.expression() : literal("");
      return { kind: "conditional", test, yes, no };
    });
  }

  /** An expression that leaves a following `if` alone. */
  disjunction(): Expression {
    return this.#binary(["or"], () => this.#binary(["and"], () => this.#negation()));
  }

  #negation(): Expression {
    if (!this.accept("not")) return this.#comparison();
    return { kind: "not", target: this.#nested(() => this.#negation()) };
  }

  #comparison(): Expression {
    let left = this.#arithmetic(0);
    let chain: Expression | undefined;
    while (this.#at("not", ...COMPARISONS)) {
      const negated = this.accept("not");
      if (negated) this.expect("in");
      const operator = negated ? "in" : (this.accept(...COMPARISONS) as string);
      const right = this.#arithmetic(0);
      const plain: Expression = { kind: "binary", operator, left, right };
      const link: Expression = negated ? { kind: "not", target: plain } : plain;
      chain = chain ? { kind: "binary", operator: "and", left: chain, right: link } : link;
      left = right;
    }
    return chain ?? left;
  }

  #arithmetic(level: number): Expression {
    const operators = ARITHMETIC[level];
    if (!operators) return this.#filtered(this.#signed());
    return this.#binary(operators, () => this.#arithmetic(level + 1));
  }

  #binary(operators: string[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; (operator = this.accept(...operators)); ) {
      left = { kind: "binary", operator, left, right: operand() };
    }
    return left;
  }

  #signed(): Expression {
    const sign = this.accept("-", "+");
    if (!sign) return this.#postfixed(this.#primary());
    const target = this.#nested(() => this.#signed());
    return sign === "-" ? { kind: "negate", target } : target;
  }

  #filtered(start: Expression): Expression {
    let target = start;
    for (let mark; (mark = this.accept("|", "is")); ) {
      const negated = mark === "is" && this.accept("not");
      const name = this.word();
      if (mark === "is") target = { kind: "test", name, target, args: this.#testArguments() };
      else {
        const args = this.accept("(") ? this.#arguments() : NO_ARGUMENTS;
        target = { kind: "filter", name, target, args };
      }
      if (negated) target = { kind: "not", target };
    }
    return target;
  }

  #testArguments(): Arguments<Expression> {
    if (this.accept("(")) return this.#arguments();
    const next = this.#tokens[this.#position];
    if (!next || this.#at(...KEYWORDS) || (next.kind === "symbol" && next.text !== "[")) {
      return NO_ARGUMENTS;
    }
    return { ...NO_ARGUMENTS, positional: [this.#postfixed(this.#primary())] };
  }

  #postfixed(start: Expression): Expression {
    let target = start;
    for (let mark; (mark = this.accept(".", "[", "(")); ) {
      if (mark === "(") target = { kind: "call", target, args: this.#arguments() };
      else if (mark === "[") target = this.#subscript(target);
      else {
        const isIndex = this.#tokens[this.#position]?.kind === "literal";
        const key = isIndex ? this.#primary() : literal(this.word());
        target = { kind: "member", target, key };
      }
    }
    return target;
  }

  #subscript(target: Expression): Expression {
    const key = this.#at(":") ? literal(null) : this.expression();
    const bounds = [key];
    while (bounds.length < 3 && this.accept(":")) {
      bounds.push(this.#at(":", "]") ? literal(null) : this.expression());
    }
    this.expect("]");
    if (bounds.length > 1) return { kind: "slice", target, bounds };
    return { kind: "member", target, key };
  }

  #arguments(): Arguments<Expression> {
    const positional: Expression[] = [];
    const named = new Map<string, Expression>();
    this.#commaSeparated(")", () => {
      if (this.#tokens[this.#position + 1]?.text !== "=") return positional.push(this.expression());
      const name = this.word();
      this.expect("=");
      return named.set(name, this.expression());
    });
    return { positional, named };
  }

  #primary(): Expression {
    if (this.accept("[")) return this.#list("]");
    if (this.accept("{")) {
      const entries = this.#commaSeparated("}", (): [Expression, Expression] => {
        const key = this.expression();
        this.expect(":");
        return [key, this.expression()];
      });
      return { kind: "dict", entries };
    }
    if (this.accept("(")) {
      const list = this.#list(")");
      const [only, second] = list.items;
      return only && !second && this.#tokens[this.#position - 2]?.text !== "," ? only : list;
    }
    const token = this.#tokens[this.#position];
    if (!token || token.kind === "symbol" || this.#at(...KEYWORDS)) {
      throw this.#unexpected("a value");
    }
    this.#position++;
    if (token.kind === "literal") return literal(token.value);
    if (token.kind === "given") return { kind: "given", index: token.index };
    const constant = CONSTANTS.get(token.text);
    return constant === undefined ? { kind: "name", name: token.text } : literal(constant);
  }

  #list(closer: string): Expression & { kind: "list" } {
    return { kind: "list", items: this.#commaSeparated(closer, () => this.expression()) };
  }

  #commaSeparated<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(closer)) {
      items.push(item());
      if (!this.accept(",") && !this.#at(closer)) throw this.#unexpected(`"," or "${closer}"`);
    }
    return items;
  }

  #nested(parse: () => Expression): Expression {
    checkNesting(++this.#depth);
    const expression = parse();
    this.#depth--;
    return expression;
  }

  #at(...texts: string[]): boolean {
    return texts.includes(this.#tokens[this.#position]?.text ?? "");
  }

  #unexpected(wanted: string): MillraceError {
    const token = this.#tokens[this.#position];
    return badSyntax(
      `Expected ${wanted}, but ${token ? `found "${token.text}"` : "the tag ends"}.`,
    );
  }
}
