import {
  createMasker,
  decodeValue,
  type Json,
  type Masker,
  secretsOfVariable,
  type TableSummary,
  toDisplay,
} from "@millrace/core/engine";
import type { Vault } from "../secrets/vault.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import { readStoredResult } from "../store/queries/results.ts";
import { earlierTables, maskedResults } from "../store/queries/tries.ts";
import type { Db, RunRow } from "../store/schema/tables.ts";
import { type ColumnChange, columnChanges } from "./column-changes.ts";

/** A task's value as people may see it. Undefined when it has none. */
export async function readShownResult(
  db: Db,
  vault: Vault,
  row: InstanceRow,
): Promise<Json | undefined> {
  const { value, mapIndexes = [row.map_index] } = await readStoredResult(
    db,
    row.run,
    row.task_id,
    row.map_index,
  );
  if (value === null) return undefined;
  const masked = await maskedResults(db, row.run, row.task_id);
  const shown = [value].flat().map((encoded, place) => {
    const stored = masked.get(mapIndexes[place] as number);
    return stored === undefined
      ? toDisplay(encoded && decodeValue(encoded))
      : (JSON.parse(stored) as Json);
  });
  return (await vault.secrets()).masker.maskJson(
    typeof value === "string" ? (shown[0] as Json) : shown,
  );
}

/** A conf often carries a token, under a name that says so. */
export function shownConf({ conf }: RunRow, masker: Masker): Json {
  return createMasker(secretsOfVariable("conf", conf)).maskJson(
    masker.maskJson(JSON.parse(conf) as Json),
  );
}

/** For each table, how its columns differ from those that the task gave when it last succeeded before this run. */
export async function readColumnChanges(
  db: Db,
  run: RunRow,
  task: { taskId: string; mapIndex: number },
  tables: readonly TableSummary[],
): Promise<ColumnChange[][]> {
  const stored =
    tables.length > 0 ? await earlierTables(db, run, task.taskId, task.mapIndex) : undefined;
  const earlier = JSON.parse(stored ?? "[]") as TableSummary[];
  return tables.map(({ columns }, place) =>
    columnChanges(earlier[place]?.columns ?? columns, columns),
  );
}
