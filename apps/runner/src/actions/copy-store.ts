import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { refusal } from "@millrace/core";
import type { Project } from "../project/project.ts";
import { liveProcesses } from "../runs/live-processes.ts";
import { keySource } from "../secrets/key.ts";
import { sealEarlierValues } from "../secrets/seal-store.ts";
import { Vault } from "../secrets/vault.ts";
import { copyTables, firstUsedTable, type CopySource } from "../store/copy.ts";
import { isPostgresUrl, openDatabase, sqlitePath } from "../store/open.ts";
import { withSnapshot } from "../store/snapshot.ts";
import type { Store } from "../store/store.ts";

/**
 * Copies a SQLite file's whole history to an unused Postgres database, all or nothing. It counts
 * each table's rows, and says where the key to the sealed values lies. The source stays as it is.
 */
export async function copyDatabase(
  project: Project,
  { from, to }: { from?: string; to?: string },
): Promise<{ counts: Record<string, number>; key: string }> {
  const url = to ?? project.env.MILLRACE_DATABASE_URL ?? "";
  const file = from ?? sqlitePath(project);
  if (!isPostgresUrl(url))
    throw refusal(
      "copy/no-target",
      "There is no Postgres URL to copy to.",
      "Give one: millrace db copy postgres://USER:PASSWORD@HOST/DATABASE",
    );
  if (!existsSync(file))
    throw refusal(
      "copy/no-source",
      `There is no SQLite database at ${file}.`,
      "Run this in the project whose history is to move, or name a file with --from.",
    );

  // What an earlier release left in clear must not reach the target's log that way.
  const seal = (copy: Store): Promise<void> =>
    sealEarlierValues(copy, new Vault(project, copy), async () => true);
  const counts = await withSnapshot(
    resolve(file),
    async (source) => {
      const target = await openDatabase(url);
      return copyStore(source, target).finally(() => target.close());
    },
    seal,
  );
  return { counts, key: keySource(project) };
}

async function copyStore(source: CopySource, target: Store): Promise<Record<string, number>> {
  const [working] = await liveProcesses(source.db, await source.now());
  if (working) {
    throw refusal(
      "copy/source-in-use",
      `A ${working.role} on ${working.host} is using the database, and what it did next would be left behind.`,
      "Stop it, then copy again.",
    );
  }
  return target.write(
    async (tx) => {
      const used = await firstUsedTable(tx.db);
      if (used === undefined) return copyTables(source, tx.db, target.dialect);
      throw refusal(
        "copy/target-in-use",
        `The target database is in use: its table "${used}" has rows. Nothing was copied.`,
        "Copy to a new database, or first drop its schema: drop schema millrace cascade",
      );
    },
    { isLong: true },
  );
}
