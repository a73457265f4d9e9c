import { mkdir, rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBConnection, DuckDBInstance, DuckDBValue } from "@duckdb/node-api";
import {
  currentLineage,
  currentSignal,
  type Lineage,
  type MillraceError,
  noLineage,
  temporaryPathIn,
} from "@millrace/core";
import { unwritable } from "../files/file-errors.ts";
import { OperationLineage } from "../plan/operation-lineage.ts";
import { explainFailure, RECHECK_SQL, Recheck } from "./failures.ts";
import { machineMemory, memoryLimit, MIB } from "./memory.ts";
import { mayDropRows, mayHoldRows } from "./query-shape.ts";
import { quote } from "./sql.ts";

/** A task's `ctx` fits here. Inside a task, the task's own signal and lineage are the default. */
export interface RunOptions {
  signal?: AbortSignal;
  lineage?: Lineage;
}

/** These move filters, which would let rows slip past the checks that stand before. */
const REORDERING_OPTIMIZERS =
  "filter_pushdown,filter_pullup,empty_result_pullup,join_filter_pushdown";
/** The time of the last grows with the square of the number of columns. */
const NEVER_USED = `${REORDERING_OPTIMIZERS},common_subexpressions`;
/** From statistics DuckDB may see that a part of a query gives no rows, and skip its checks. */
const DISABLED_OPTIMIZERS = `${NEVER_USED},statistics_propagation`;
/** For each column and thread of a write. With less, DuckDB leaves threads idle. */
const BACKLOG_BYTES = 4 * MIB;
const MEMORY_PER_THREAD = 128 * MIB;
/** Groups by whole numbers of a known range go into an array, which each thread has and which cannot spill. */
const GROUP_ARRAY_BYTES = MEMORY_PER_THREAD / 4;
const AGGREGATE_BYTES = 32;
const INTERRUPT_EVERY_MS = 20;

let openSessions = 0;

/** One operation's database and scratch folder. Nothing of either outlives `close`. */
export class Session {
  /**
   * An operation first assumes clean input and checks it in the one scan that does the work. If
   * that trips, it runs again with this set, and each step looks at its input before going on.
   */
  careful = false;
  /** Only the columns are wanted, so a stream of rows, which may flow only once, is left unread. */
  describing = false;
  /** The files that were read, by device and inode. */
  readonly inputs = new Set<string>();
  /** Rejects files, by path: each a list of queries, written when the operation has succeeded. */
  readonly rejects = new Map<string, Set<string>>();
  /** Subqueries that read Parquet, and so need only a few of its columns to run their checks. */
  readonly quickScans = new Set<string>();
  /** How many aggregates the operation's groupings hold together. */
  aggregates = 0;
  /** Each attempt begins it anew. */
  lineage: OperationLineage;

  readonly signal: AbortSignal | undefined;
  readonly #made = new Map<unknown, Promise<unknown>>();
  readonly #raised: ((value: string) => MillraceError)[] = [];
  /** Queries that have passed their checks, each before those that it holds. */
  readonly #checked: string[] = [];
  readonly #toCheck: string[] = [];
  #instance: DuckDBInstance | undefined;
  #folder: string | undefined;
  #names = 0;
  #threads = 1;

  constructor(options: RunOptions | undefined) {
    this.signal = options?.signal ?? currentSignal();
    this.lineage = new OperationLineage(options?.lineage ?? currentLineage() ?? noLineage);
    openSessions++;
  }

  async attempt<T>(work: () => Promise<T>): Promise<T> {
    for (const careful of [false, true]) {
      this.signal?.throwIfAborted();
      this.careful = careful;
      this.rejects.clear();
      this.lineage = new OperationLineage(this.lineage.recorder);
      try {
        return await work();
      } catch (error) {
        this.signal?.throwIfAborted();
        if (!(error instanceof Recheck)) throw error;
      }
    }
    throw new Recheck();
  }

  /** Runs a part of the operation with or without care, whatever the rest has. */
  async withCare<T>(careful: boolean, work: () => Promise<T>): Promise<T> {
    const before = this.careful;
    this.careful = careful;
    try {
      return await work();
    } finally {
      this.careful = before;
    }
  }

  /** For work that must not be done twice, such as draining a stream. */
  once<T>(key: unknown, make: () => Promise<T>): Promise<T> {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key) as Promise<T>;
  }

  /** SQL that fails the query with an error made from `value`. */
  raise(value: string, error: (value: string) => MillraceError): string {
    const index = this.#raised.push(error) - 1;
    return `error('millrace:${index}:' || hex(coalesce(${value}, '')))`;
  }

  newName(): string {
    return `scratch_${this.#names++}`;
  }

  async scratchFile(): Promise<string> {
    return join(await this.#scratchFolder(), this.newName());
  }

  async rows(sql: string, values: string[] = []): Promise<DuckDBValue[][]> {
    const bound = values.length > 0 ? values : undefined;
    return this.#interruptibly(async (db) => (await db.runAndReadAll(sql, bound)).getRows());
  }

  /** The first cell of a query's result, as a number. */
  async number(sql: string): Promise<number> {
    return Number((await this.rows(sql))[0]?.[0]);
  }

  async *chunks(sql: string): AsyncGenerator<DuckDBValue[][]> {
    const result = await this.#interruptibly((db) => db.stream(sql));
    for (;;) {
      const chunk = await this.#interruptibly(() => result.fetchChunk());
      if (!chunk?.rowCount) return;
      yield chunk.getRows();
    }
  }

  /** For SQL that a user wrote, whose inputs are already checked. */
  withAllOptimizers<T>(work: () => Promise<T>): Promise<T> {
    return this.#withDisabled("", work);
  }

  /** Runs a subquery's checks now, so that a statement which holds it is left free to use statistics. */
  async check(sql: string): Promise<void> {
    if (this.#hasChecks(sql)) await this.rows(`select count(*) from ${sql}`);
    this.#checked.unshift(sql);
  }

  /** Lets `fastest` check a subquery first, if only quick scans have checks. Other steps would be paid for twice. */
  checkIfQuick(sql: string): void {
    const scans = [...this.quickScans].filter((scan) => sql.includes(scan));
    if (!this.#hasChecks(sql, scans)) this.#toCheck.push(...scans, sql);
  }

  /** As `number`. Statistics make joins, groups and sorts smaller, and are used where they can skip no check. */
  async fastest(sql: string): Promise<number> {
    const toCheck = this.#toCheck.splice(0).filter((part) => sql.includes(part));
    if (toCheck.length === 0 || mayDropRows(sql)) {
      for (const part of toCheck) await this.check(part);
      if (this.#checked.length === 0 || this.#hasChecks(sql)) return this.number(sql);
    }
    return this.#withDisabled(NEVER_USED, async () => {
      if (this.aggregates > 0) {
        const bits = Math.floor(Math.log2(GROUP_ARRAY_BYTES / AGGREGATE_BYTES / this.aggregates));
        await this.rows(`set perfect_ht_threshold = ${bits}`);
      }
      return this.number(sql);
    });
  }

  /** As `fastest`, for a statement that writes that many columns to a file. */
  async write(sql: string, columns: number): Promise<number> {
    if (mayHoldRows(sql)) return this.fastest(sql);
    // DuckDB reads faster than it writes, and lets the rows pile up to a quarter of this limit.
    await this.rows(
      `set operator_memory_limit = '${4 * this.#threads * columns * BACKLOG_BYTES}B'`,
    );
    try {
      return await this.fastest(sql);
    } finally {
      await this.rows("reset operator_memory_limit");
    }
  }

  #hasChecks(sql: string, besides: readonly string[] = []): boolean {
    return [...this.#checked, ...besides]
      .reduce((rest, part) => rest.replaceAll(part, ""), sql)
      .includes(RECHECK_SQL);
  }

  async #withDisabled<T>(optimizers: string, work: () => Promise<T>): Promise<T> {
    await this.rows(`set disabled_optimizers = ${quote(optimizers)}`);
    try {
      return await work();
    } finally {
      await this.rows(
        `set disabled_optimizers = ${quote(DISABLED_OPTIMIZERS)}; reset perfect_ht_threshold`,
      );
    }
  }

  async close(): Promise<void> {
    openSessions--;
    if (this.#instance) {
      (await this.#connection().catch(() => undefined))?.closeSync();
      this.#instance.closeSync();
    }
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true });
  }

  #scratchFolder(): Promise<string> {
    return this.once("folder", async () => {
      this.#folder = await temporaryPathIn(tmpdir());
      await mkdir(this.#folder, { mode: 0o700 }).catch((error: unknown) => {
        throw unwritable(tmpdir(), error);
      });
      return this.#folder;
    });
  }

  #connection(): Promise<DuckDBConnection> {
    return this.once("connection", async () => {
      const { DuckDBInstance } = await import("./duckdb.ts");
      const spill = await this.scratchFile();
      const memory = memoryLimit(process.env, machineMemory(), openSessions);
      const affordable = Math.floor(memory / MEMORY_PER_THREAD);
      this.#threads = Math.max(1, Math.min(availableParallelism(), affordable));
      this.#instance = await DuckDBInstance.create(":memory:", {
        autoinstall_known_extensions: "false",
        autoload_known_extensions: "false",
        allow_community_extensions: "false",
        memory_limit: `${memory}B`,
        threads: String(this.#threads),
        // A write that fails or is stopped can deadlock with these threads, and no interrupt frees it.
        async_threads: "0",
        temp_directory: spill,
      });
      const connection = await this.#instance.connect();
      await connection.run(`set TimeZone = 'UTC'; set Calendar = 'gregorian'; set parquet_metadata_cache = true;
        set disabled_optimizers = ${quote(DISABLED_OPTIMIZERS)}`);
      return connection;
    });
  }

  async #interruptibly<T>(work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const connection = await this.#connection();
    this.signal?.throwIfAborted();
    // An interrupt that comes before the query has started is lost, so it is repeated.
    let timer: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      timer = setInterval(() => connection.interrupt(), INTERRUPT_EVERY_MS);
    };
    this.signal?.addEventListener("abort", interrupt, { once: true });
    try {
      const result = await work(connection);
      this.signal?.throwIfAborted();
      return result;
    } catch (error) {
      this.signal?.throwIfAborted();
      const [, index, hex = ""] = /Input Error: millrace:(\d+):(\w*)/.exec(String(error)) ?? [];
      const raised = this.#raised[Number(index)];
      throw raised ? raised(Buffer.from(hex, "hex").toString()) : explainFailure(error);
    } finally {
      this.signal?.removeEventListener("abort", interrupt);
      clearInterval(timer);
    }
  }
}

export async function withSession<T>(
  options: RunOptions | undefined,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = new Session(options);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}
