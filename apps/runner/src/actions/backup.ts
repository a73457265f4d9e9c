import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { refusal } from "@millrace/core";
import { sql } from "kysely";
import { unwritable } from "../project/state-dir.ts";
import { syncToDisk } from "../project/sync-to-disk.ts";
import type { Runner } from "../runner.ts";
import { keySource } from "../secrets/key.ts";
import { spareKeyFile } from "../secrets/snapshot-key.ts";
import { copyTables } from "../store/copy.ts";
import { openDatabase } from "../store/open.ts";
import { storedFingerprint } from "../store/queries/secrets.ts";
import type { Store } from "../store/store.ts";

/** Writes the database as it is at one instant to a new SQLite file, while others go on using it. */
export async function backUp({ store }: Pick<Runner, "store">, path: string): Promise<void> {
  if (existsSync(path))
    throw refusal("backup/exists", `${path} exists already.`, "Give the name of a new file.");
  const partial = `${path}.${randomUUID()}.partial`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(partial, "", { mode: 0o600 });
  } catch (cause) {
    throw unwritable(dirname(path), cause);
  }
  try {
    if (store.dialect === "sqlite") await sql`vacuum into ${partial}`.execute(store.db);
    else await copyToFile(store, partial);
    // SQLite does not sync the copy.
    syncToDisk(partial);
    renameSync(partial, path);
    syncToDisk(dirname(path));
  } catch (cause) {
    throw refusal(
      "backup/failed",
      `The backup ${path} could not be written: ${(cause as Error).message}`,
      "Check that its disk has room, and try again.",
      cause,
    );
  } finally {
    for (const suffix of ["", "-wal", "-shm"]) rmSync(partial + suffix, { force: true });
  }
}

async function copyToFile(store: Store, path: string): Promise<void> {
  const file = await openDatabase(path);
  try {
    await file.write((tx) => copyTables(store, tx.db, file.dialect), { isLong: true });
    await sql`pragma journal_mode = delete`.execute(file.db);
  } finally {
    await file.close();
  }
}

/** Says where the key lies that a backup needs, or gives undefined when nothing is sealed. */
export async function keyNeededByBackup({ project, store }: Runner): Promise<string | undefined> {
  return (await storedFingerprint(store.db)) === undefined ? undefined : keySource(project);
}

/** Versions that were made before the project had a secret key need this one to run. */
export function spareKeyNeededByBackup({ project }: Runner): string | undefined {
  return existsSync(spareKeyFile(project)) ? spareKeyFile(project) : undefined;
}
