import { type BoundStatement, bindSql, refusal, type Sql } from "@millrace/core";
import type { Sessions } from "../connection/sessions.ts";
import type { Statement } from "../dialect.ts";
import { parameterOf } from "../values/encode.ts";

export async function bind(statements: Sql, { ctx, dialect }: Sessions): Promise<BoundStatement[]> {
  const bound = await bindSql(statements, ctx, { dialect: dialect.name });
  return bound.map((statement) => {
    const { values } = statement;
    if (values.length > dialect.maxBinds) {
      throw refusal(
        "sql/too-many-values",
        `A statement has ${values.length} values, and ${dialect.title} takes at most ${dialect.maxBinds}.`,
        "Put many rows into a table with `load`, which has no such limit.",
      );
    }
    return { ...statement, values: values.map(parameterOf) };
  });
}

/** For what takes a single query, such as a cursor. */
export async function bindOne(query: Sql, sessions: Sessions): Promise<BoundStatement> {
  const statements = await bind(query, sessions);
  const [statement] = statements;
  if (statement === undefined || statements.length > 1) {
    throw refusal(
      "sql/not-one-query",
      `One query is needed here, but the SQL holds ${statements.length} statements.`,
      "Run the other statements with `execute` first.",
    );
  }
  sessions.dialect.checkStatement?.(statement, true);
  return statement;
}

/** The statement's first words in lower case, without the comments before or between them. */
export function leadingWords({ text }: Statement): string {
  const words: string[] = [];
  let depth = 0;
  const tokens = /\/\*|\*\/|--[^\n\r]*|\w+|\S/g;
  for (let match = tokens.exec(text); match && words.length < 3; match = tokens.exec(text)) {
    const [token] = match;
    if (token === "/*") depth++;
    else if (depth > 0 && token === "*/") depth--;
    // Inside a block comment, two dashes start nothing.
    else if (depth > 0 && token.startsWith("--")) tokens.lastIndex = match.index + 2;
    else if (depth === 0 && !token.startsWith("--")) words.push(token.toLowerCase());
  }
  return words.join(" ");
}

const OPENS = /^(begin|start transaction)\b/;
const COMMITS = /^(commit|end)\b/;
const ABANDONS = /^(abort|prepare transaction|rollback(?!( \w+)? to\b))\b/;

/**
 * Takes off a BEGIN and COMMIT that surround a whole script, and refuses any others, with which
 * a failure would leave part of the work committed.
 */
export function asOneTransaction(
  statements: readonly Statement[],
  inTransaction: boolean,
): { begin: string; body: readonly Statement[] } {
  const words = statements.map(leadingWords);
  const isWrapped =
    !inTransaction && OPENS.test(words[0] ?? "") && COMMITS.test(words.at(-1) ?? "");
  const stray = (isWrapped ? words.slice(1, -1) : words).find((start) =>
    [OPENS, COMMITS, ABANDONS].some((pattern) => pattern.test(start)),
  );
  if (stray !== undefined) {
    throw refusal(
      "sql/transaction-control",
      `The SQL holds "${stray.toUpperCase()}", but its statements already run as one transaction.`,
      "Remove it and use `transaction`, or pass `autocommit: true` to control transactions yourself.",
    );
  }
  return isWrapped
    ? { begin: statements[0]?.text ?? "begin", body: statements.slice(1, -1) }
    : { begin: "begin", body: statements };
}
