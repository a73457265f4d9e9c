import { setTimeout as sleep } from "node:timers/promises";
import { MillraceError } from "@millrace/core";
import { unavailable } from "@millrace/core/engine";
import type { Ending, StoreEvent } from "./events.ts";
import {
  createLocking,
  inLockOrder,
  type Lock,
  type Locking,
  LocksInUse,
  type TryLocks,
  WHOLE_STORE,
} from "./locks.ts";
import { readVersion, type Version } from "./queries/versions.ts";
import { makeShrinkable } from "./reclaim.ts";
import { refuseIfInUse } from "./schema/earlier-release.ts";
import { migrate, readSchemaVersion, SCHEMA_VERSION } from "./schema/migrate.ts";
import type { Db } from "./schema/tables.ts";
import type { KeySource, Sealer } from "./sealing/sealer.ts";
import QuickLRU from "quick-lru";

export type Dialect = "sqlite" | "postgres";

/**
 * Hints travel between processes on these channels, and the store stays the truth. "due": a
 * scheduler has something to look at. "work": the same, and an attempt may have to stop.
 * "progress": a run or a log changed. "secrets": a connection or a variable changed. "bulk": a
 * bulk change was handed over.
 */
export const channels = ["due", "work", "progress", "secrets", "bulk"] as const;
type Channel = (typeof channels)[number];

export interface Reader {
  readonly db: Db;
  version(id: number): Promise<Version>;
}

/** One write transaction. What it reads under a lock stays true until it commits. */
export interface Tx extends Reader, Locking {
  readonly now: number;
  /** This process puts OpenLineage events into the outbox. */
  readonly keepsOutbox: boolean;
  /** Hints and events are sent only after the commit. */
  announce(channel: Channel): void;
  emit(event: StoreEvent | Ending): void;
}

export interface WriteOptions {
  /** The write waits this long for a locked database. */
  readonly lockWaitMs?: number;
  /** Set this for a task's write, which a full disk or a lock must delay and not fail. */
  readonly waitsOutStalls?: boolean;
  /**
   * The write begins with these locks, and on Postgres runs beside those that need others. By
   * default it has the whole store. With "none" it waits for no write, and may change only one row.
   */
  readonly locks?: readonly Lock[] | "none";
  /**
   * False saves the wait for the disk, and a power cut may then undo the write. It is for the
   * engine's frequent writes, which nobody is told of and which are simply done again.
   */
  readonly durable?: boolean;
  /** Set this for a migration or a copy, which may hold the lock unless its process freezes. */
  readonly isLong?: boolean;
}

export interface Store extends Reader {
  readonly dialect: Dialect;
  /** Until this is called, no sealed column can be written or read. */
  useKeys(source: KeySource): void;
  /** Sets `keepsOutbox` for all later writes. */
  keepOutbox(): void;
  /** Waits a while for a locked database, so `work` may be called again and must not keep state. */
  write<T>(work: (tx: Tx) => Promise<T>, options?: WriteOptions): Promise<T>;
  /** Reads on behalf of a task, which an outage of the database must delay and not fail. */
  readThroughStalls<T>(work: () => Promise<T>): Promise<T>;
  /** Makes all that any process has committed survive a power cut. Call it before reporting how a run ended. */
  sync(): Promise<void>;
  /** Returns the time by the database's clock. */
  now(): Promise<number>;
  /** These three return a function that unsubscribes. */
  subscribe(channel: Channel, listener: () => void): () => void;
  onEvent(listener: (event: StoreEvent) => void): () => void;
  onEnding(listener: (ending: Ending) => void): () => void;
  close(): Promise<void>;
}

interface Transaction {
  readonly db: Db;
  /** Runs first: takes the locks in their order, and gives the time. */
  waitFor(locks: readonly Lock[]): Promise<number>;
  /** This is absent where every write has the whole store. */
  readonly tryLocks?: TryLocks;
  /** Lifts the time limits of this transaction. */
  allowPauses?(): Promise<void>;
}

/** A driver holds all that differs between the databases. */
export interface Driver {
  readonly dialect: Dialect;
  readonly db: Db;
  readonly sealer: Sealer;
  /** Called once the database is known to be of a format that this release may change. */
  prepare(): Promise<void>;
  now(): Promise<number>;
  transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  /** Resolves once all commits so far are on the disk. */
  sync(): Promise<void>;
  /** Takes the locks of a frozen Millrace process, if one holds any. It never touches another program. */
  freeLock(): Promise<void>;
  /** Tells whether a process on this machine has the database open. Only SQLite can tell. */
  isOpenIn?(pid: number): boolean;
  /** Names a failure of the database itself, as opposed to one of our statements. */
  explain(error: unknown): MillraceError | undefined;
  send(channel: Channel): void;
  listen(channel: Channel, listener: () => void): () => void;
}

const LOCK_WAIT_MS = 15_000;
const FREE_LOCK_EVERY_MS = 2000;
const PROGRESS_EVERY_MS = 100;
/** A larger file of the first format is left to its first `db clean`. */
const MAX_QUICK_REWRITE_BYTES = 256 * 2 ** 20;

export interface OpenOptions {
  /** No process uses a copy, whatever its table of processes says. */
  readonly isCopy?: boolean;
}

export async function createStore(driver: Driver, { isCopy }: OpenOptions = {}): Promise<Store> {
  const { db, dialect } = driver;
  const versions = new QuickLRU<number, Version>({ maxSize: 5000 });
  const listeners = new Set<(event: StoreEvent) => void>();
  const endingListeners = new Set<(ending: Ending) => void>();
  let isClosed = false;
  let keepsOutbox = false;
  let freesLockAt = 0;
  let progressTimer: NodeJS.Timeout | undefined;

  function send(channel: Channel): void {
    if (channel !== "progress") return driver.send(channel);
    progressTimer ??= setTimeout(() => {
      progressTimer = undefined;
      driver.send("progress");
    }, PROGRESS_EVERY_MS).unref();
  }

  async function versionIn(reader: Db, id: number, kept: Map<number, Version>): Promise<Version> {
    const known = versions.get(id) ?? kept.get(id);
    if (known) return known;
    const version = await readVersion(reader, id);
    kept.set(id, version);
    return version;
  }

  /** A write that only tries a lock never waits for it, and would pass over a frozen process's work for ever. */
  function noteMissedLock(): void {
    if (isClosed || performance.now() < freesLockAt) return;
    freesLockAt = performance.now() + FREE_LOCK_EVERY_MS;
    driver.freeLock().catch(() => {});
  }

  async function commit<T>(
    work: (tx: Tx) => Promise<T>,
    { locks = [WHOLE_STORE], isLong }: WriteOptions,
  ): Promise<T> {
    const announced = new Set<Channel>();
    const events: (StoreEvent | Ending)[] = [];
    // These are cached only after the commit, since the transaction itself may have made them.
    const versionsRead = new Map<number, Version>();
    const result = await driver.transaction(async (transaction) => {
      const first = locks === "none" ? [] : inLockOrder(locks);
      const now = await transaction.waitFor(first);
      if (isLong) await transaction.allowPauses?.();
      const locking = createLocking(first, now, transaction.tryLocks);
      const result = await work({
        db: transaction.db,
        now,
        keepsOutbox,
        version: (id) => versionIn(transaction.db, id, versionsRead),
        announce: (channel) => announced.add(channel),
        emit: (event) => events.push(event),
        ...locking,
      });
      if (locking.hasMissedLock()) noteMissedLock();
      return result;
    });
    for (const [id, version] of versionsRead) versions.set(id, version);
    if (events.length > 0) announced.add("progress");
    for (const channel of announced) send(channel);
    for (const event of events) {
      if (event.kind === "ending") for (const listener of endingListeners) listener(event);
      else for (const listener of listeners) listener(event);
    }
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
        const known = driver.explain(error);
        // If this fails, the lock is still what the user must hear of.
        if (known?.code === "store/locked" && !isClosed) await driver.freeLock().catch(() => {});
        const goesOn = waitsOutStalls
          ? known?.retryable
          : known?.code === "store/locked" && performance.now() - began < lockWaitMs;
        if (!goesOn || isClosed) throw known ?? error;
        await sleep(100);
      }
    }
  }

  async function sync(): Promise<void> {
    await driver.sync().catch((cause: NodeJS.ErrnoException) => {
      throw unavailable(
        "store/not-synced",
        `The change was made, but the disk did not confirm that it has it (${cause.code}).`,
        "Check the disk of the database, since a restart of the machine may undo the change.",
        cause,
      );
    });
  }

  async function write<T>(work: (tx: Tx) => Promise<T>, options: WriteOptions = {}): Promise<T> {
    const commitWith = (locks: WriteOptions["locks"]): Promise<T> =>
      commit(work, { ...options, locks }).catch((error: unknown) => {
        if (!(error instanceof LocksInUse)) throw error;
        return commitWith([...(typeof locks === "object" ? locks : []), ...error.locks]);
      });
    const result = await withRetries(() => commitWith(options.locks), options);
    if (options.durable !== false) await sync();
    return result;
  }

  try {
    await withRetries(async () => {
      const version = await readSchemaVersion(db, dialect);
      const isOld = version > 0 && version < SCHEMA_VERSION;
      if (isOld && !isCopy) await refuseIfInUse(driver);
      await driver.prepare();
      if (version === SCHEMA_VERSION) return;
      await commit((tx) => migrate(tx.db, dialect), { isLong: true });
      if (dialect === "sqlite") await makeShrinkable(db, MAX_QUICK_REWRITE_BYTES);
    });
  } catch (error) {
    await db.destroy();
    throw error;
  }

  return {
    db,
    dialect,
    version: (id) => versionIn(db, id, versions),
    useKeys: (source) => driver.sealer.use(source),
    keepOutbox: () => void (keepsOutbox = true),
    write,
    sync,
    readThroughStalls: (work) => withRetries(work, { waitsOutStalls: true }),
    now: () => driver.now(),
    subscribe: (channel, listener) => driver.listen(channel, listener),
    onEvent(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    onEnding(listener) {
      endingListeners.add(listener);
      return () => endingListeners.delete(listener);
    },
    async close() {
      isClosed = true;
      if (progressTimer) driver.send("progress");
      clearTimeout(progressTimer);
      await db.destroy();
    },
  };
}
