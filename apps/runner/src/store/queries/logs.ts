import type { LogLevel } from "@millrace/core";
import type { Db } from "../schema/tables.ts";
import { inBatches } from "./batches.ts";
import { cachedQuery } from "./cached-query.ts";
import { type TryKey, tryKeyOf } from "./tries.ts";

export type LogLine = readonly [time: number, level: LogLevel, text: string];

export interface LogChunk {
  readonly key: TryKey;
  readonly lines: readonly LogLine[];
}

export async function appendLogs(db: Db, chunks: readonly LogChunk[]): Promise<void> {
  const rows = chunks.flatMap(({ key, lines }) =>
    Array.from(inBatches(lines), (some) => ({ ...tryKeyOf(key), lines: JSON.stringify(some) })),
  );
  for (const batch of inBatches(rows))
    await cachedQuery(db, "appendLogs", batch, (values) =>
      db.insertInto("log_chunk").values(values),
    );
}

const CHUNKS_PER_PAGE = 32;

/** The lines after `cursor`. Pass the new cursor back for more, until `hasMore` is false. */
export async function readLog(
  db: Db,
  key: TryKey,
  cursor = 0,
): Promise<{ lines: LogLine[]; cursor: number; hasMore: boolean }> {
  const chunks = await db
    .selectFrom("log_chunk")
    .select(["id", "lines"])
    .where((eb) => eb.and(tryKeyOf(key)))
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
