// SQLite needs free space even to delete. A file beside the database holds some back for `db clean`.
import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  lstatSync,
  lutimesSync,
  readlinkSync,
  rmSync,
  statfsSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname } from "node:path";

/** The reserve must be large enough for the checkpoint of a full log. */
const MAX_RESERVE_BYTES = 16 * 2 ** 20;
const BLOCK_BYTES = 2 ** 18;
/** A `db clean` that was killed or frozen holds the others up for this long. */
const PAUSE_MS = 10_000;

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Returns the space that cleaning can use: what is free, plus the reserve. */
export function usableBytes(file: string): number {
  return freeBytes(dirname(file)) + sizeOf(`${file}-reserve`);
}

export function reserveBytes(file: string): number {
  const { blocks, bsize } = statfsSync(dirname(file));
  return Math.min(MAX_RESERVE_BYTES, (blocks * bsize) / 5);
}

/** Makes the reserve whole again, unless that would use up the disk. */
export function keepReserve(file: string): void {
  try {
    const bytes = reserveBytes(file);
    if (freeBytes(dirname(file)) > 2 * bytes && !pauseOf(file)) fillReserve(file, bytes);
  } catch {
    // The database's own errors say what is wrong with its folder.
  }
}

function fillReserve(file: string, bytes: number): void {
  const path = `${file}-reserve`;
  try {
    // Zeros would take no space on a disk that compresses.
    for (let block: Buffer | undefined; sizeOf(path) + BLOCK_BYTES <= bytes; )
      appendFileSync(path, (block ??= randomBytes(BLOCK_BYTES)));
  } catch {
    // A partial reserve is better than none.
  }
}

/**
 * Frees the reserve while `work` runs, and keeps other Millrace processes from writing meanwhile,
 * since a stalled scheduler would take the space at once.
 */
export async function withReserve<T>(file: string, work: () => Promise<T>): Promise<T> {
  const [reserve, pause] = [`${file}-reserve`, `${file}-cleaning`];
  const bytes = sizeOf(reserve);
  try {
    // A link holds its text without taking a block.
    rmSync(pause, { force: true });
    symlinkSync(String(process.pid), pause);
  } catch {
    // Cleaning may still succeed without pausing the others.
  }
  const renewal = setInterval(() => {
    if (pauseOf(file)) lutimesSync(pause, new Date(), new Date());
  }, PAUSE_MS / 4);
  rmSync(reserve, { force: true });
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    fillReserve(file, bytes);
    rmSync(pause, { force: true });
  }
}

export function isPausedByOther(file: string): boolean {
  const pid = pauseOf(file);
  return pid !== undefined && pid !== String(process.pid);
}

function pauseOf(file: string): string | undefined {
  const pause = `${file}-cleaning`;
  const stats = lstatSync(pause, { throwIfNoEntry: false });
  if (!stats || Math.abs(Date.now() - stats.mtimeMs) > PAUSE_MS) return undefined;
  try {
    return readlinkSync(pause);
  } catch {
    // The pause has just ended.
    return undefined;
  }
}
