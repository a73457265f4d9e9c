import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { MillraceError } from "@millrace/core";
import { sql } from "kysely";
import type { Project } from "../project/project.ts";
import {
  freeBytes,
  reserveBytes,
  usableBytes,
  sizeOf,
  withReserve,
} from "./drivers/sqlite-reserve.ts";
import { openDatabase, openStore, sqlitePath } from "./open.ts";
import { emptyLog, reclaimSpace } from "./reclaim.ts";
import type { Store } from "./store.ts";

/** Cleaning needs this much space for its writes, once the log has been moved into the file. */
const WORKING_BYTES = 2 * 2 ** 20;

export function isDiskFull(error: unknown): boolean {
  return MillraceError.is(error) && error.code === "store/disk-full";
}

/**
 * Opens the store for `work`, however full SQLite's disk is: with the reserve, or else on another
 * disk. If `work` deletes, the freed space is given back to the disk, and the result is the number
 * of bytes that could not be.
 */
export async function withSpaceToClean(
  project: Project,
  { deletes }: { deletes: boolean },
  work: (store: Store, isTight: boolean) => Promise<void>,
): Promise<number> {
  async function inPlace(isTight: boolean): Promise<number> {
    const store = await openStore(project);
    try {
      if (isTight) {
        // The log is emptied first, and then kept short.
        await emptyLog(store.db);
        await sql`pragma wal_autocheckpoint = 50`.execute(store.db);
      }
      await work(store, isTight);
      return deletes ? await reclaimSpace(store) : 0;
    } finally {
      await store.close();
    }
  }

  const path = sqlitePath(project);
  if (project.env.MILLRACE_DATABASE_URL || !existsSync(path)) return inPlace(false);
  const { isShrinkable, moveHome, onAnotherDisk } = await import("./drivers/sqlite-elsewhere.ts");
  moveHome(path);
  const file = realpathSync(path);
  const spare = usableBytes(file) - sizeOf(`${file}-wal`) - WORKING_BYTES;
  const fitsRewrite = spare > 1.1 * sizeOf(file);

  let obstacle: unknown;
  if (spare < 0 || (!fitsRewrite && !isShrinkable(file))) {
    try {
      await onAnotherDisk(file, { replaces: deletes }, async (copy) => {
        const store = await openDatabase(copy, { isCopy: true });
        await work(store, false).finally(() => store.close());
      });
      return 0;
    } catch (error) {
      if (!MillraceError.is(error) || !["store/in-use", "store/no-room"].includes(error.code))
        throw error;
      obstacle = error;
    }
  }
  // Cleaning in place may still work, since the log may need less space than its size.
  try {
    const free = freeBytes(dirname(file));
    const hasSpace = free > reserveBytes(file) + sizeOf(`${file}-wal`);
    return await (hasSpace ? inPlace(false) : withReserve(file, () => inPlace(true)));
  } catch (error) {
    throw isDiskFull(error) && obstacle ? obstacle : error;
  }
}
