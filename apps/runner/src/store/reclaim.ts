// Gives the space of deleted rows back to the disk.
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { dropReserveTable, keepReserveTable } from "./drivers/postgres-reserve.ts";
import { freeBytes } from "./drivers/sqlite-reserve.ts";
import { isStall } from "./drivers/stalls.ts";
import { BULKY_TABLES, type BulkyTable, bytesOfRow } from "./queries/cleaning.ts";
import type { Db } from "./schema/tables.ts";
import type { Store, Tx } from "./store.ts";

const INCREMENTAL = 2;
const PAGES_PER_WRITE = 128;
/** A rewrite locks a Postgres table, so only a table up to this size is rewritten. */
const MAX_REWRITE_BYTES = 64 * 2 ** 20;

/** Resolves to the number of bytes that a SQLite file keeps for lack of space to shrink it. */
export async function reclaimSpace(store: Store): Promise<number> {
  if (store.dialect === "postgres") {
    for (const table of BULKY_TABLES) await vacuumTable(store.db, table).catch(ignoreStall);
    await keepReserveTable(store.db).catch(ignoreStall);
    return 0;
  }
  const { db } = store;
  if ((await readPages(db)).mode === INCREMENTAL) {
    const shrink = async (tx: Tx): Promise<number> => {
      await sql`pragma incremental_vacuum(${sql.lit(PAGES_PER_WRITE)})`.execute(tx.db);
      return (await readPages(tx.db)).freeBytes;
    };
    while ((await writeInTurn(store, shrink)) > 0);
    await emptyLog(db);
    return 0;
  }
  const { freeBytes, usedBytes } = await readPages(db);
  // The whole file is written anew while all others wait, which a small gain is not worth.
  if (freeBytes < usedBytes / 10) return 0;
  return (await makeShrinkable(db)) ? 0 : freeBytes;
}

/** Frees the space of deleted logs on a Postgres whose disk is full. */
export async function reclaimLogsWithReserve({ db }: Store): Promise<void> {
  await dropReserveTable(db);
  await vacuumTable(db, "log_chunk");
}

/** Does one of many writes, then leaves the lock free for a while, since SQLite has no lock queue. */
export async function writeInTurn<T>(store: Store, work: (tx: Tx) => Promise<T>): Promise<T> {
  const began = performance.now();
  const result = await store.write(work, { durable: false });
  await sleep(Math.min(100, performance.now() - began));
  return result;
}

/** Rewrites a SQLite file of the first format as one that can shrink in steps, if space allows. */
export async function makeShrinkable(db: Db, maxBytes = Infinity): Promise<boolean> {
  const { mode, usedBytes } = await readPages(db);
  return mode === INCREMENTAL || (usedBytes <= maxBytes && rewriteFile(db));
}

/** Writes a SQLite file anew, if space allows. Nothing that was deleted is then left in it or in its log. */
export async function rewriteFile(db: Db): Promise<boolean> {
  const { usedBytes, file } = await readPages(db);
  if (file === "") return true;
  if (freeBytes(dirname(file)) < 1.1 * usedBytes) return false;
  try {
    await sql`pragma auto_vacuum = incremental`.execute(db);
    await sql`vacuum`.execute(db);
  } catch {
    // The file is as it was, and its free pages are used for new rows.
    await emptyLog(db);
    return false;
  }
  return emptyLog(db);
}

/** Moves SQLite's log into the file, which shrinks only then. A later checkpoint does it if this cannot. */
export async function emptyLog(db: Db): Promise<boolean> {
  for (let round = 0; round < 10; round++) {
    const result = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`
      .execute(db)
      .catch(() => undefined);
    if (!result?.rows[0]?.busy) return result !== undefined;
    await sleep(50);
  }
  return false;
}

async function readPages(db: Db) {
  type Pages = { mode: number; freeBytes: number; usedBytes: number; file: string };
  const { rows } = await sql<Pages>`
    select auto_vacuum as mode, freelist_count * page_size as "freeBytes",
      (page_count - freelist_count) * page_size as "usedBytes", file
    from pragma_auto_vacuum, pragma_freelist_count, pragma_page_count, pragma_page_size, pragma_database_list
    where name = 'main'`.execute(db);
  return rows[0] as Pages;
}

/** A plain vacuum gives back only the end of a table, and keeps the rest for new rows. */
async function vacuumTable(db: Db, table: BulkyTable): Promise<void> {
  const name = sql.table(table);
  await sql`vacuum ${name}`.execute(db);
  const { rows } = await sql`
      select 1 where case when pg_relation_size(${table}) <= ${MAX_REWRITE_BYTES} then (
        select coalesce(sum(${bytesOfRow(table)} + 500), 0) from ${name}
      ) < least(${MAX_REWRITE_BYTES}, (pg_total_relation_size(${table}) - 1000000) / 2) end`.execute(
    db,
  );
  if (rows.length > 0) await sql`vacuum full ${name}`.execute(db).catch(ignoreStall);
}

/** The rows are gone in any case, and the server's own vacuum comes by later. */
function ignoreStall(error: unknown): void {
  if (!isStall(error)) throw error;
}
