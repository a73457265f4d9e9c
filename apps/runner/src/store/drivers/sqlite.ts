// The one file that knows the SQLite driver.
import { DatabaseSync } from "@photostructure/sqlite";
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from "kysely";
import type { Tables } from "../schema/tables.ts";
import type { Driver } from "../store.ts";
import { createFileHints } from "./file-hints.ts";
import { explainSqlite } from "./sqlite-errors.ts";
import QuickLRU from "quick-lru";

type Database = InstanceType<typeof DatabaseSync>;

/** SQLite waits by blocking the thread, so the long waits happen in `Store.write` instead. */
const BUSY_TIMEOUT_MS = 200;

export function sqliteDriver(path: string, now: () => number = Date.now): Driver {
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
    explain: (error) => explainSqlite(path, error),
    ...createFileHints(path === ":memory:" ? null : `${path}-signals`),
  };
}

function adapt(database: Database): SqliteDatabase {
  const statements = new QuickLRU<string, SqliteStatement>({ maxSize: 500 });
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
      const statement = statements.get(text) ?? prepare(text);
      statements.set(text, statement);
      return statement;
    },
  };
}
