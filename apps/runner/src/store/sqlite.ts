// The one file that knows the SQLite driver.
import { MillraceError, refusal } from "@millrace/core";
import { DatabaseSync } from "@photostructure/sqlite";
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from "kysely";
import { createFileSignals } from "./file-signals.ts";
import type { Backend } from "./store.ts";
import type { Tables } from "./tables.ts";

type Database = InstanceType<typeof DatabaseSync>;

/** SQLite waits by blocking the thread, so the long waits happen in `Store.write` instead. */
const BUSY_TIMEOUT_MS = 200;
const MAX_STATEMENTS = 500;

export function sqliteBackend(path: string, now: () => number = Date.now): Backend {
  let database: Database | undefined;
  const connect = (): Database => {
    database ??= new DatabaseSync(path);
    database.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
    return database;
  };
  return {
    dialect: "sqlite",
    db: new Kysely<Tables>({
      dialect: new SqliteDialect({ database: async () => adapt(connect()) }),
    }),
    prepare: async () =>
      connect().exec(
        "pragma journal_mode = wal; pragma synchronous = normal; pragma foreign_keys = on",
      ),
    now: async () => now(),
    beginWrite: async () => now(),
    explain: (error) => explain(path, error),
    ...createFileSignals(path === ":memory:" ? null : `${path}-signals`),
  };
}

function adapt(database: Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  const prepare = (text: string): SqliteStatement => {
    // A deferred transaction that reads first cannot wait for the write lock, and fails instead.
    const statement = database.prepare(text === "begin" ? "begin immediate" : text);
    return {
      reader: statement.columns().length > 0,
      all: (parameters) => statement.all(...parameters),
      iterate: (parameters) => statement.iterate(...parameters),
      run(parameters) {
        // After a full disk SQLite has rolled back already, and a second error would hide the first.
        if (text === "rollback" && !database.isTransaction)
          return { changes: 0, lastInsertRowid: 0 };
        return statement.run(...parameters);
      },
    };
  };
  return {
    close: () => database.close(),
    prepare(text) {
      if (statements.size === MAX_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? prepare(text);
      statements.set(text, statement);
      return statement;
    },
  };
}

// The driver gives SQLite's message but not its result code.
function explain(path: string, cause: unknown): MillraceError | undefined {
  const text = MillraceError.is(cause) ? "" : String(cause);
  const stall = (details: { code: string; message: string; remedy: string }): MillraceError =>
    new MillraceError({ ...details, retryable: true, cause });

  if (/database (table )?is locked/.test(text)) {
    return stall({
      code: "store/locked",
      message: `The database ${path} is locked by another program.`,
      remedy: "End that program's transaction, or close it.",
    });
  }
  if (/disk is full|disk I\/O error/.test(text)) {
    return stall({
      code: "store/disk-full",
      message: `The database ${path} cannot be written: its disk is full or failing.`,
      remedy: "Free some space on that disk.",
    });
  }
  if (/readonly database|unable to open database/.test(text)) {
    return stall({
      code: "store/unwritable",
      message: `The database ${path} cannot be opened for writing.`,
      remedy: "Let this user write to the file and to its folder.",
    });
  }
  if (/not a database|image is malformed/.test(text)) {
    return refusal(
      "store/damaged",
      `The file ${path} is not an intact database.`,
      "Restore it from a backup, or move it away to start afresh.",
      cause,
    );
  }
  return undefined;
}
