import type { LogLevel } from "@millrace/core";
import { sql } from "kysely";
import QuickLRU from "quick-lru";
import type { Db } from "../schema/tables.ts";
import { inBatches } from "./batches.ts";
import { cachedQuery, cachedWrite } from "./cached-query.ts";
import { type TryKey, tryKeyOf } from "./tries.ts";

export type LogLine = readonly [time: number, level: LogLevel, text: string];

export interface LogChunk {
  readonly key: TryKey;
  readonly lines: readonly LogLine[];
}

export async function appendLogs(db: Db, chunks: readonly LogChunk[]): Promise<void> {
  const rows = chunks.flatMap(({ key, lines }) =>
    Array.from(inBatches(lines), (some) => ({ lines: JSON.stringify(some), ...tryKeyOf(key) })),
  );
  for (const batch of inBatches(rows))
    await cachedWrite(db, "appendLogs", batch, (values) =>
      db.insertInto("log_chunk").values(values),
    );
}

/** Returns a function that gives the stored size of a try's log in bytes. It adds up each chunk only once. */
export function createLogMeter(db: Db): (key: TryKey) => Promise<number> {
  const counted = new QuickLRU<string, { lastId: number; bytes: number }>({ maxSize: 10_000 });
  return async (anyKey) => {
    const key = tryKeyOf(anyKey);
    const name = JSON.stringify(key);
    const { lastId, bytes } = counted.get(name) ?? { lastId: 0, bytes: 0 };
    const {
      rows: [more],
    } = await cachedQuery(db, "measureLog", { key, lastId }, (values) =>
      db
        .selectFrom("log_chunk")
        .select([
          sql<number | null>`max(id)`.as("id"),
          sql<number | null>`sum(octet_length(lines))`.as("bytes"),
        ])
        .where((eb) => eb.and(values.key))
        .where("id", ">", values.lastId),
    );
    const total = bytes + Number(more?.bytes ?? 0);
    counted.set(name, { lastId: more?.id ?? lastId, bytes: total });
    return total;
  };
}

const CHUNKS_PER_PAGE = 32;

/** Reads the lines after `cursor`. Pass the new cursor back for more, until `hasMore` is false. */
export async function readLog(
  db: Db,
  key: TryKey,
  cursor = 0,
  partId: string | null = null,
): Promise<{ lines: LogLine[]; cursor: number; hasMore: boolean }> {
  const chunks = await db
    .selectFrom("log_chunk")
    .select(["id", "lines"])
    .where((eb) => eb.and(tryKeyOf(key)))
    .where("part_id", partId === null ? "is" : "=", partId)
    .where("id", ">", cursor)
    .orderBy("id")
    .limit(CHUNKS_PER_PAGE)
    .execute();
  return {
    lines: chunks.flatMap((chunk) => JSON.parse(chunk.lines) as LogLine[]),
    cursor: chunks.at(-1)?.id ?? cursor,
    hasMore: chunks.length === CHUNKS_PER_PAGE,
  };
}
