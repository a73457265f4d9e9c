import {
  type BoundStatement,
  type ParsedColumnType,
  refusal,
  type SqlDialect,
  sqlDialects,
} from "@millrace/core";

/** What tells one server that speaks Postgres's protocol from another. */
export interface Dialect {
  readonly name: "postgres" | "redshift";
  /** The server's name in messages. */
  readonly title: string;
  readonly connectionTypes: readonly string[];
  readonly defaultPort: number;
  /** Run on each new connection. */
  readonly setUp: readonly string[];
  readonly sql: Required<SqlDialect>;
  /** What the n of varchar(n) counts. */
  readonly lengthUnit: "characters" | "bytes";
  /** The longest text that any column holds. */
  readonly maxLength: number;
  /** A name as the server stores it. */
  foldName(this: void, name: string): string;
  textType(length: number | undefined): string;
  /** Throws for a user's statement that would misbehave on this server. */
  checkStatement?(statement: BoundStatement, inTransaction: boolean): void;
  /** Whether the server keeps a primary key true. If not, we declare none. */
  readonly enforcesKeys: boolean;
  /** Whether each row names the transaction that wrote it, in `xmin`. */
  readonly namesWriter: boolean;
  /** The statement that starts a load's own transaction. */
  readonly beginLoad: string;
  /** The statement that keeps other writers out of a table until the transaction ends. */
  lockTable(table: string, purpose: "append" | "rewrite"): string | undefined;
  /** The statement that lets one transaction at a time use a name, where the server has one. */
  lockName?(name: string): Statement;
}

export interface Statement {
  readonly text: string;
  readonly values?: readonly unknown[];
}

export function quoteName(...parts: readonly (string | undefined)[]): string {
  return parts
    .filter((part) => part !== undefined)
    .map(sqlDialects.postgres.quoteName)
    .join(".");
}

/** The server would cut a long name short, which can make two names one. */
export function storedName(name: string, dialect: Dialect): string {
  if (name === "" || name.includes("\0") || Buffer.byteLength(name) > dialect.sql.maxNameBytes) {
    throw refusal(
      "load/bad-name",
      `${JSON.stringify(name)} cannot name a schema, table or column in ${dialect.title}.`,
      `Use a name of 1 to ${dialect.sql.maxNameBytes} bytes, without a NUL character.`,
    );
  }
  return dialect.foldName(name);
}

export function sqlType(type: ParsedColumnType, dialect: Dialect): string {
  switch (type.kind) {
    case "text":
      return dialect.textType(undefined);
    case "varchar":
      return dialect.textType(type.length);
    case "decimal":
      return `numeric(${type.precision},${type.scale})`;
    case "int":
      return "integer";
    case "float":
      return "double precision";
    case "timestamp":
      return "timestamptz";
    default:
      return type.kind;
  }
}
