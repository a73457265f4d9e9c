// A map's results, which together can be far larger than a process should hold.

import {
  briefError,
  type ErrorRecord,
  type ItemField,
  type TaskState,
} from "@millrace/core/engine";
import { sql } from "kysely";
import type { Paging } from "../../paging.ts";
import type { Db } from "../schema/tables.ts";
import { openedBytes } from "../sealing/columns.ts";
import type { InstanceRow } from "./instances.ts";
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

/** An error has a stack, so a page of them is cut down before the next is read. */
const ITEMS_PER_PAGE = 2000;

export async function readItemField(
  db: Db,
  { run, task_id, width }: Pick<InstanceRow, "run" | "task_id" | "width">,
  field: ItemField,
): Promise<{ state: TaskState; value: string | null }[]> {
  const items = Array.from({ length: width ?? 0 }, () => ({
    state: "pending" as TaskState,
    value: null as string | null,
  }));
  for (let from = 0; from < items.length; from += ITEMS_PER_PAGE) {
    const page = db
      .selectFrom("task_instance as instance")
      .select(["instance.map_index", "instance.state"])
      .where("instance.run", "=", run)
      .where("instance.task_id", "=", task_id)
      .where("instance.map_index", ">=", from)
      .where("instance.map_index", "<", Math.min(from + ITEMS_PER_PAGE, items.length));
    const rows: {
      map_index: number;
      state: InstanceRow["state"];
      item?: string | null;
      result?: string | null;
      error?: string | null;
    }[] = await (field === "error"
      ? page
          .leftJoin("task_try as try", (join) =>
            join
              .onRef("try.run", "=", "instance.run")
              .onRef("try.task_id", "=", "instance.task_id")
              .onRef("try.map_index", "=", "instance.map_index")
              .onRef("try.try_number", "=", "instance.try_number")
              .on("instance.state", "=", sqlConstant("failed"))
              .on("instance.is_marked", "=", sqlConstant(0)),
          )
          .select("try.error")
      : page.select(field === "input" ? "instance.item" : "instance.result")
    ).execute();
    for (const { map_index, state, item, result, error } of rows) {
      if (state === "removed") continue;
      const message = error ? briefError(JSON.parse(error) as ErrorRecord) : null;
      items[map_index] = {
        state,
        value: item ?? message ?? (state === "success" ? (result ?? null) : null),
      };
    }
  }
  return items;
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
