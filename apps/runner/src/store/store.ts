import { setTimeout as sleep } from "node:timers/promises";
import { MillraceError } from "@millrace/core";
import type { StoreEvent } from "./events.ts";
import { createVersionCache, type Version } from "./queries/versions.ts";
import { migrate, readSchemaVersion, SCHEMA_VERSION } from "./schema/migrate.ts";
import type { Db } from "./schema/tables.ts";

export type Dialect = "sqlite" | "postgres";

/**
 * Hints between processes; the store stays the truth. "work": a scheduler has something to look
 * at. "progress": a run or a log changed. "secrets": a connection or a variable changed.
 */
export const channels = ["work", "progress", "secrets"] as const;
type Channel = (typeof channels)[number];

export interface Reader {
  readonly db: Db;
  version(id: number): Promise<Version>;
}

/** One write transaction. Writes are serial, so what it reads stays true until it commits. */
export interface Tx extends Reader {
  readonly now: number;
  /** Both take effect only after the commit. */
  announce(channel: Channel): void;
  emit(event: StoreEvent): void;
}

export interface WriteOptions {
  /** How long to wait for a locked database. */
  readonly lockWaitMs?: number;
  /** For a write on behalf of a task, which a full disk or a lock must hold up and not fail. */
  readonly waitsOutStalls?: boolean;
  /** On Postgres, runs beside other writes. Only for one that reads nothing and changes one row. */
  readonly skipsWriteLock?: boolean;
}

export interface Store extends Reader {
  readonly dialect: Dialect;
  /** Waits a while for a locked database, so `work` may be called again and must not keep state. */
  write<T>(work: (tx: Tx) => Promise<T>, options?: WriteOptions): Promise<T>;
  /** A read on behalf of a task, which an outage of the database must hold up and not fail. */
  readThroughStalls<T>(work: () => Promise<T>): Promise<T>;
  /** By the database's clock. */
  now(): Promise<number>;
  /** Each returns its undoing. */
  subscribe(channel: Channel, listener: () => void): () => void;
  onEvent(listener: (event: StoreEvent) => void): () => void;
  close(): Promise<void>;
}

/** All that differs between the databases. */
export interface Driver {
  readonly dialect: Dialect;
  readonly db: Db;
  /** Called once the database is known to be of a format that this release may change. */
  prepare(): Promise<void>;
  now(db: Db): Promise<number>;
  /** Runs first in each write: shuts out other writers, and gives the time. */
  beginWrite(db: Db): Promise<number>;
  /** Names a failure of the database itself, as opposed to one of our statements. */
  explain(error: unknown): MillraceError | undefined;
  send(channel: Channel): void;
  listen(channel: Channel, listener: () => void): () => void;
}

const LOCK_WAIT_MS = 15_000;
const PROGRESS_EVERY_MS = 100;

export async function createStore(driver: Driver): Promise<Store> {
  const { db, dialect } = driver;
  const versions = createVersionCache();
  const listeners = new Set<(event: StoreEvent) => void>();
  let isClosed = false;
  let progressTimer: NodeJS.Timeout | undefined;

  function send(channel: Channel): void {
    if (channel !== "progress") return driver.send(channel);
    progressTimer ??= setTimeout(() => {
      progressTimer = undefined;
      driver.send("progress");
    }, PROGRESS_EVERY_MS).unref();
  }

  async function commit<T>(work: (tx: Tx) => Promise<T>, skipsWriteLock = false): Promise<T> {
    const announced = new Set<Channel>();
    const events: StoreEvent[] = [];
    const result = await db.transaction().execute(async (transaction) =>
      work({
        db: transaction,
        now: await (skipsWriteLock ? driver.now(transaction) : driver.beginWrite(transaction)),
        version: (id) => versions.read(transaction, id),
        announce: (channel) => announced.add(channel),
        emit: (event) => events.push(event),
      }),
    );
    if (events.length > 0) announced.add("progress");
    for (const channel of announced) send(channel);
    for (const event of events) for (const listener of listeners) listener(event);
    return result;
  }

  async function withRetries<T>(
    work: () => Promise<T>,
    { lockWaitMs = LOCK_WAIT_MS, waitsOutStalls }: WriteOptions = {},
  ): Promise<T> {
    const began = performance.now();
    for (;;) {
      try {
        return await work();
      } catch (error) {
        // A version that was read inside the failed transaction may have been rolled back.
        versions.clear();
        const known = driver.explain(error);
        const goesOn = waitsOutStalls
          ? known?.retryable
          : known?.code === "store/locked" && performance.now() - began < lockWaitMs;
        if (!goesOn || isClosed) throw known ?? error;
        await sleep(100);
      }
    }
  }

  try {
    await withRetries(async () => {
      const isCurrent = (await readSchemaVersion(db, dialect)) === SCHEMA_VERSION;
      await driver.prepare();
      if (!isCurrent) await commit((tx) => migrate(tx.db, dialect));
    });
  } catch (error) {
    await db.destroy();
    throw error;
  }

  return {
    db,
    dialect,
    version: (id) => versions.read(db, id),
    write: (work, options) => withRetries(() => commit(work, options?.skipsWriteLock), options),
    readThroughStalls: (work) => withRetries(work, { waitsOutStalls: true }),
    now: () => driver.now(db),
    subscribe: (channel, listener) => driver.listen(channel, listener),
    onEvent(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      isClosed = true;
      if (progressTimer) driver.send("progress");
      clearTimeout(progressTimer);
      await db.destroy();
    },
  };
}
