import { didYouMean } from "../../suggest.ts";
import { badSyntax, located } from "./errors.ts";
import { lex, type Tag } from "./lexer.ts";
import { checkNesting } from "./limits.ts";
import { ExpressionParser } from "./parse-expression.ts";
import type { Placed, Statement } from "./syntax.ts";

const BLOCK_WORDS = ["if", "elif", "else", "endif", "for", "endfor", "set", "raw"];

interface OpenBlock {
  readonly statement: Statement & { kind: "if" | "for" };
  readonly label: string;
  /** Where the statements that follow belong. */
  body: Statement[];
}

export function parse(source: string, file?: string): Statement[] {
  const root: Statement[] = [];
  const open: OpenBlock[] = [];
  for (const chunk of lex(source, file)) {
    const body = open.at(-1)?.body ?? root;
    if (typeof chunk === "string") body.push({ kind: "text", text: chunk });
    else {
      try {
        readTag(chunk, body, open);
        checkNesting(open.length);
      } catch (error) {
        throw located(error, chunk.label);
      }
    }
  }
  const unclosed = open.at(-1);
  if (!unclosed) return root;
  const closer = `{% end${unclosed.statement.kind} %}`;
  throw located(badSyntax("The block is never closed.", `Add ${closer}.`), unclosed.label);
}

function readTag({ kind, tokens, label }: Tag, body: Statement[], open: OpenBlock[]): void {
  const parser = new ExpressionParser(tokens);
  const placed = (expression = parser.expression()): Placed => ({ expression, label });
  const begin = (statement: OpenBlock["statement"], inner: Statement[]): void => {
    body.push(statement);
    open.push({ statement, label, body: inner });
  };
  const word = kind === "block" ? parser.word() : undefined;
  const block = open.at(-1);
  const beforeElse = block && block.body !== block.statement.otherwise;

  if (word === undefined) body.push({ kind: "output", value: placed() });
  else if (word === "set") body.push({ kind: "set", names: names(parser, "="), value: placed() });
  else if (word === "if") {
    const branch = { test: placed(), body: [] };
    begin({ kind: "if", branches: [branch], otherwise: [] }, branch.body);
  } else if (word === "for") {
    const loop = {
      names: names(parser, "in"),
      items: placed(parser.disjunction()),
      filter: parser.accept("if") ? placed() : undefined,
      body: [],
    };
    begin({ kind: "for", ...loop, otherwise: [] }, loop.body);
  } else if (word === "elif" && beforeElse && block.statement.kind === "if") {
    block.body = [];
    block.statement.branches.push({ test: placed(), body: block.body });
  } else if (word === "else" && beforeElse) block.body = block.statement.otherwise;
  else if (block && word === `end${block.statement.kind}`) open.pop();
  else if (BLOCK_WORDS.includes(word)) {
    throw badSyntax(
      `"${word}" does not belong here.`,
      block ? `Close ${block.label} first.` : "Remove it, or open its block before it.",
    );
  } else {
    throw badSyntax(
      `There is no block "${word}".${didYouMean(word, BLOCK_WORDS)}`,
      "Use if, for, set or raw. To share text, put one template into another with ${…}.",
    );
  }
  parser.end();
}

function names(parser: ExpressionParser, closer: string): string[] {
  const parenthesized = parser.accept("(");
  const found = [parser.word()];
  while (parser.accept(",")) found.push(parser.word());
  if (parenthesized) parser.expect(")");
  parser.expect(closer);
  return found;
}
