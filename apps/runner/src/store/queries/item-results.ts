// A map's results, which together can be far larger than a process should hold.

import { sql } from "kysely";
import type { Paging } from "../../paging.ts";
import type { Db } from "../schema/tables.ts";
import { openedBytes } from "../sealing/columns.ts";
import { sqlConstant } from "./sql-constant.ts";

function succeededItems(db: Db, run: number, taskId: string) {
  return db
    .selectFrom("task_instance as instance")
    .where("instance.run", "=", run)
    .where("instance.task_id", "=", taskId)
    .where("instance.map_index", ">=", sqlConstant(0))
    .where("instance.state", "=", sqlConstant("success"));
}

const BYTES = sql<number>`coalesce(${openedBytes("instance.result")}, 0)`;

export function measureItemResults(
  db: Db,
  run: number,
  taskId: string,
): Promise<{ count: number; bytes: number }> {
  return succeededItems(db, run, taskId)
    .select((eb) => [
      eb.fn.countAll<number>().as("count"),
      sql<number>`coalesce(sum(${BYTES}), 0)`.as("bytes"),
    ])
    .executeTakeFirstOrThrow();
}

export async function readItemResults(
  db: Db,
  run: number,
  taskId: string,
): Promise<(string | null)[]> {
  const rows = await succeededItems(db, run, taskId)
    .select("result")
    .orderBy("map_index")
    .execute();
  return rows.map(({ result }) => result);
}

/** Returns the range of map indexes whose results fit into `maxBytes`. It holds at least one. */
export async function itemRangeOf(
  db: Db,
  run: number,
  taskId: string,
  { limit, offset }: Paging,
  maxBytes: number,
): Promise<{ first: number; last: number } | undefined> {
  const sizes = await succeededItems(db, run, taskId)
    .select(["map_index", BYTES.as("bytes")])
    .orderBy("map_index")
    .limit(limit)
    .offset(offset)
    .execute();
  let total = 0;
  const fitting = sizes.filter(({ bytes }, place) => (total += bytes) <= maxBytes || place === 0);
  return (
    fitting[0] && { first: fitting[0].map_index, last: (fitting.at(-1) ?? fitting[0]).map_index }
  );
}

/** Gives each result in the range, with its masked form where it held a secret. */
export function resultsToShow(
  db: Db,
  run: number,
  taskId: string,
  { first, last }: { first: number; last: number },
): Promise<{ result: string | null; masked_result: string | null }[]> {
  return db
    .selectFrom("task_instance as instance")
    .leftJoin("task_try as try", (join) =>
      join
        .onRef("try.run", "=", "instance.run")
        .onRef("try.task_id", "=", "instance.task_id")
        .onRef("try.map_index", "=", "instance.map_index")
        .onRef("try.try_number", "=", "instance.try_number"),
    )
    .select(["instance.result", "try.masked_result"])
    .where("instance.run", "=", run)
    .where("instance.task_id", "=", taskId)
    .where("instance.map_index", ">=", first)
    .where("instance.map_index", "<=", last)
    .where("instance.state", "=", sqlConstant("success"))
    .orderBy("instance.map_index")
    .execute();
}
