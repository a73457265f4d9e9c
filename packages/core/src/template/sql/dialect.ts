/**
 * Finds one kind of token at a position of the text. A function returns the token's text, or ""
 * where there is none. A token that is never closed should run to the end of the text.
 */
export type SqlPattern =
  RegExp | ((text: string, position: number, before: readonly SqlToken[]) => string);

export interface SqlToken {
  readonly kind:
    | "space"
    | "comment"
    | "string"
    | "body"
    | "name"
    | "placeholder"
    | "word"
    | "hole"
    | "symbol";
  readonly text: string;
}

/** How a database cuts SQL into tokens. */
export interface SqlSyntax {
  readonly comments: readonly SqlPattern[];
  readonly strings: readonly SqlPattern[];
  readonly quotedNames: readonly SqlPattern[];
  /** Code in quotes, such as a function between `$$`. */
  readonly bodies?: readonly SqlPattern[];
  /** All that the database would read as a parameter. */
  readonly placeholders: readonly SqlPattern[];
  /**
   * The type to cast to where a literal such as `date '{{ ds }}'` is a hole. Without one, only the
   * quotes are dropped.
   */
  readonly castType?: (type: string) => string | undefined;
}

/**
 * All that `bindSql` knows of a database.
 *
 * @example const cockroach: SqlDialect = { ...sqlDialects.postgres, maxNameBytes: undefined }
 */
export interface SqlDialect extends SqlSyntax {
  /** The placeholder for a statement's value, counted from 1. */
  readonly placeholder: (position: number) => string;
  readonly quoteName: (name: string) => string;
  /** A string literal, for a provider's statements that take no parameters. */
  readonly quoteText: (text: string) => string;
  /**
   * How the last of a statement's words so far changes the number of open blocks, inside which a
   * semicolon ends nothing. Words and symbols are in lower case, and any other token is "".
   */
  readonly blockChange?: (words: readonly string[], openBlocks: number) => number;
  /** The most values in one statement. */
  readonly maxValues: number;
  /** For a database that would cut a longer name short. */
  readonly maxNameBytes?: number;
}
