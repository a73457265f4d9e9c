import { closeSync, realpathSync } from "node:fs";
import { open } from "node:fs/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from "kysely";
import type { Tables } from "../schema/tables.ts";
import { sealingDialect } from "../sealing/dialect.ts";
import { Sealer } from "../sealing/sealer.ts";
import type { Driver } from "../store.ts";
import { createFileHints } from "./file-hints.ts";
import { explainSqlite } from "./sqlite-errors.ts";
import { hasOpen, letStoppedHoldersFinish, markAsOurs } from "./sqlite-lock.ts";
import { isPausedByOther, keepReserve } from "./sqlite-reserve.ts";
import { stall } from "./stalls.ts";
import { transactionsOf } from "./transactions.ts";
import QuickLRU from "quick-lru";

type Database = InstanceType<typeof DatabaseSync>;

/** SQLite waits by blocking the thread, so the long waits happen in `Store.write` instead. */
const BUSY_TIMEOUT_MS = 200;
/** A short command is over before it would make the reserve. */
const RESERVE_EVERY_MS = 1000;

export function sqliteDriver(path: string, now: () => number = Date.now): Driver {
  const hintsFolder = path === ":memory:" ? null : `${path}-signals`;
  let database: Database | undefined;
  /** This is the path with links resolved, as SQLite names its side files, or null in memory. */
  let file: string | null = null;
  let mark: number | undefined;
  let reserveTimer: NodeJS.Timeout | undefined;
  const connect = (): Database => {
    database ??= new DatabaseSync(path);
    file = database.location();
    database.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
    return database;
  };
  const close = (): void => {
    clearInterval(reserveTimer);
    database?.close();
    if (mark !== undefined) closeSync(mark);
  };
  const sealer = new Sealer();
  const dialect = sealingDialect(
    new SqliteDialect({ database: async () => ({ prepare: preparer(connect()), close }) }),
    sealer,
  );
  const db = new Kysely<Tables>({ dialect });
  // A full disk rolls back by itself.
  const transact = transactionsOf(dialect, () => database?.isTransaction === true);

  /** The transaction has had the file's one write lock since it began. */
  async function waitFor(): Promise<number> {
    if (!file || !isPausedByOther(file)) return now();
    throw stall(
      "store/locked",
      `The database ${path} is being cleaned, as its disk is nearly full.`,
      "Wait for `millrace db clean` to end.",
      undefined,
    );
  }

  return {
    dialect: "sqlite",
    sealer,
    db,
    async prepare() {
      if (hintsFolder) mark ??= markAsOurs(hintsFolder);
      const isNew = connect().prepare("pragma page_count").get().page_count === 0;
      connect().exec(`${isNew ? "pragma auto_vacuum = incremental;" : ""}
        pragma journal_mode = wal; pragma synchronous = normal; pragma foreign_keys = on`);
      if (file) reserveTimer ??= setInterval(keepReserve, RESERVE_EVERY_MS, file).unref();
    },
    now: async () => now(),
    transaction: (work) =>
      db
        .getExecutor()
        .provideConnection((connection) => transact(connection, (db) => work({ db, waitFor }))),
    // SQLite could sync at each commit, but would block the thread and hold the lock meanwhile.
    async sync() {
      if (!file) return;
      const log = await open(`${file}-wal`, "r");
      await log.datasync().finally(() => log.close());
    },
    async freeLock() {
      if (file && hintsFolder) await letStoppedHoldersFinish(file, realpathSync(hintsFolder));
    },
    isOpenIn: (pid) => file !== null && hasOpen(pid, file),
    explain: (error) => explainSqlite(path, error),
    ...createFileHints(hintsFolder),
  };
}

function preparer(database: Database): SqliteDatabase["prepare"] {
  const statements = new QuickLRU<string, SqliteStatement>({ maxSize: 500 });
  const prepare = (text: string): SqliteStatement => {
    // A deferred transaction that reads first cannot wait for the write lock, and fails instead.
    const statement = database.prepare(text === "begin" ? "begin immediate" : text);
    return {
      // This pragma frees one page for each row that is read, though its rows have no columns.
      reader: statement.columns().length > 0 || text.startsWith("pragma incremental_vacuum"),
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
  return (text) => {
    let statement = statements.get(text);
    if (!statement) statements.set(text, (statement = prepare(text)));
    return statement;
  };
}
