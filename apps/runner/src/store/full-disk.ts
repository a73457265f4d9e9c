import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { MillraceError } from "@millrace/core";
import { sql } from "kysely";
import type { Project } from "../project/project.ts";
import { freeBytes, reserveBytes, withReserve } from "./drivers/sqlite-reserve.ts";
import { openDatabase, openStore, sqlitePath } from "./open.ts";
import { emptyLog, reclaimSpace } from "./reclaim.ts";
import type { Store } from "./store.ts";

export function isDiskFull(error: unknown): boolean {
  return MillraceError.is(error) && error.code === "store/disk-full";
}

/**
 * Opens the store for `work`, however full SQLite's disk is: with the reserve, or else on another
 * disk. `work` starts over at each of these. If it `deletes`, the room that it made is given back to
 * the disk; the result is the number of bytes that could not be.
 */
export async function withRoomToClean(
  project: Project,
  { deletes }: { deletes: boolean },
  work: (store: Store, isTight: boolean) => Promise<void>,
): Promise<number> {
  async function attempt(opening: Promise<Store>, isTight: boolean): Promise<number> {
    const store = await opening;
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
  if (project.env.MILLRACE_DATABASE_URL || !existsSync(path))
    return attempt(openStore(project), false);
  const file = realpathSync(path);
  const isRoomy = freeBytes(dirname(file)) > reserveBytes(file);
  const inPlace = [
    ...(isRoomy ? [() => attempt(openStore(project), false)] : []),
    () => withReserve(file, () => attempt(openStore(project), true)),
  ];
  let kept: number | undefined;
  for (const next of inPlace) {
    try {
      kept = await next();
      break;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }
  if (kept === 0) return 0;

  const { onAnotherDisk } = await import("./drivers/sqlite-elsewhere.ts");
  try {
    return await onAnotherDisk(realpathSync(path), { replaces: deletes }, (copy) =>
      attempt(openDatabase(copy, { isCopy: true }), false),
    );
  } catch (error) {
    const isRefused =
      MillraceError.is(error) && ["store/in-use", "store/no-room"].includes(error.code);
    if (kept === undefined || !isRefused) throw error;
    return kept;
  }
}
