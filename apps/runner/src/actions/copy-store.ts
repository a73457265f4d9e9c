import { refusal } from "@millrace/core";
import { liveProcesses } from "../runs/live-processes.ts";
import { copyTables, firstUsedTable } from "../store/copy.ts";
import type { Store } from "../store/store.ts";

/** Copies all history to an unused database, all or nothing. The source stays as it is. */
export async function copyStore(source: Store, target: Store): Promise<Record<string, number>> {
  const [working] = await liveProcesses(source.db, await source.now());
  if (working) {
    throw refusal(
      "copy/source-in-use",
      `A ${working.role} on ${working.host} is using the database, and what it did next would be left behind.`,
      "Stop it, then copy again.",
    );
  }
  return target.write(async (tx) => {
    const used = await firstUsedTable(tx.db);
    if (used === undefined) return copyTables(source, tx.db, target.dialect);
    throw refusal(
      "copy/target-in-use",
      `The target database is in use: its table "${used}" has rows. Nothing was copied.`,
      "Copy to a new database, or first drop its schema: drop schema millrace cascade",
    );
  });
}
