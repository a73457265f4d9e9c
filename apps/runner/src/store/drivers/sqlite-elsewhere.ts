// The last resort on a full disk: the database is cleaned in a copy on another disk, and then takes
// the place of the original. At every instant its path leads to a whole database.
//
// The library keeps a closed connection's locks until its prepared statements are collected. So this
// file prepares none, and must run before the store is opened.
import {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  ftruncateSync,
  mkdtempSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  symlinkSync,
  writeSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { unavailable } from "@millrace/core/engine";
import { DatabaseSync } from "@photostructure/sqlite";
import { syncToDisk } from "../../project/sync-to-disk.ts";
import { explainSqlite } from "./sqlite-errors.ts";
import { freeBytes, sizeOf } from "./sqlite-reserve.ts";

type Database = InstanceType<typeof DatabaseSync>;

const FOLDER_PREFIX = "millrace-rescue-";
const TMPFS = 0x01021994;

/** Tells whether the file can shrink in steps. A file that another process uses is assumed to. */
export function isShrinkable(file: string): boolean {
  let mode: unknown;
  try {
    const database = openAlone(file);
    database.function("report", (value: number) => (mode = value));
    database.exec("select report(auto_vacuum) from pragma_auto_vacuum");
    database.close();
  } catch {
    return true;
  }
  return mode !== 0;
}

/**
 * Calls `work` with the path of a copy, while all others are kept out of the original. With
 * `replaces`, the copy then becomes the database.
 */
export async function onAnotherDisk<T>(
  file: string,
  { replaces }: { replaces: boolean },
  work: (copy: string) => Promise<T>,
): Promise<T> {
  const original = openAlone(file);
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(folderWithSpace(file), FOLDER_PREFIX));
    const [copy, cleaned] = [join(folder, "copy.db"), join(folder, basename(file))];
    compactInto(original, copy);
    const result = await work(copy);
    if (!replaces) return result;

    const worked = new DatabaseSync(copy);
    compactInto(worked, cleaned);
    worked.close();
    takeOwner(cleaned, file);
    for (const path of [cleaned, folder, dirname(folder)]) syncToDisk(path);
    const descriptor = openSync(file, "r+");
    replaceBy(file, (path) => symlinkSync(cleaned, path));
    folder = undefined;
    syncToDisk(dirname(file));
    // A process that has the old file open must neither use it nor keep its space.
    writeSync(descriptor, "replaced");
    ftruncateSync(descriptor, 512);
    original.close();
    closeSync(descriptor);
    moveHome(file);
    return result;
  } finally {
    if (original.isOpen) original.close();
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Brings back a database that an interrupted `onAnotherDisk` left on the other disk. */
export function moveHome(file: string): void {
  const away = realpathSync(file);
  if (!basename(dirname(away)).startsWith(FOLDER_PREFIX)) return;
  const database = openAlone(away);
  try {
    // Another process may have done it while this one waited.
    if (realpathSync(file) !== away) return;
    for (const suffix of ["-wal", "-shm"]) rmSync(file + suffix, { force: true });
    replaceBy(file, (path) => {
      compactInto(database, path);
      takeOwner(path, away);
      syncToDisk(path);
    });
    syncToDisk(dirname(file));
    rmSync(dirname(away), { recursive: true });
  } catch (cause) {
    throw unavailable(
      "store/disk-full",
      `The database is safe in ${away}, but does not fit back into ${dirname(file)}.`,
      `Free ${Math.ceil(sizeOf(away) / 2 ** 20)} MiB there. The next command moves it back.`,
      cause,
    );
  } finally {
    database.close();
  }
}

function compactInto(database: Database, path: string): void {
  database.exec(`pragma auto_vacuum = incremental; vacuum into '${path.replaceAll("'", "''")}'`);
}

/** Root may be cleaning the database of a service's user. */
function takeOwner(path: string, model: string): void {
  const { mode, uid, gid } = statSync(model);
  chmodSync(path, mode);
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
}

function replaceBy(file: string, create: (path: string) => void): void {
  const partial = `${file}.partial`;
  rmSync(partial, { force: true });
  try {
    create(partial);
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** A connection that shares nothing needs no index file beside the log, and so no free space. */
function openAlone(file: string): Database {
  const database = new DatabaseSync(file);
  try {
    database.exec(
      "pragma busy_timeout = 200; pragma locking_mode = exclusive; begin exclusive; rollback",
    );
    return database;
  } catch (cause) {
    database.close();
    const known = explainSqlite(file, cause);
    if (known?.code !== "store/locked") throw known ?? cause;
    throw unavailable(
      "store/in-use",
      `The disk of ${file} is too full to clean the database while another process uses it.`,
      "Stop Millrace, and clean again.",
      cause,
    );
  }
}

/** The folder briefly holds the only copy, so it must outlast a power cut if the original does. */
function folderWithSpace(file: string): string {
  const bytes = 2 * (sizeOf(file) + sizeOf(`${file}-wal`));
  const isInMemory = (path: string): boolean => statfsSync(path).type === TMPFS;
  const found = [tmpdir(), "/var/tmp", homedir()].find((folder) => {
    try {
      accessSync(folder, constants.W_OK);
      return freeBytes(folder) > bytes && (!isInMemory(folder) || isInMemory(file));
    } catch {
      return false;
    }
  });
  if (found) return found;
  throw unavailable(
    "store/no-room",
    `The disk of ${file} is too full to clean the database, and no other disk has ${Math.ceil(bytes / 2 ** 20)} MiB free for a copy.`,
    "Point TMPDIR at a disk that has, or free a few megabytes on this one, and clean again.",
  );
}
