// SQLite's locks belong to a process, so a frozen holder can only be woken to finish its write.
import { mkdirSync, openSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isFrozen } from "../../pid-stamps.ts";

const BURST_MS = 10;
const MAX_BURSTS = 200;

/**
 * A Millrace process keeps the folder of its database's hints open, which tells it from any other
 * program that uses the database. Returns the descriptor.
 */
export function markAsOurs(hintsFolder: string): number | undefined {
  return orElse(undefined, () => {
    mkdirSync(hintsFolder, { recursive: true });
    return openSync(hintsFolder, "r");
  });
}

/**
 * Runs each stopped Millrace process that holds a database lock in short bursts until it releases
 * the lock, and leaves it stopped. Only Linux says who holds a lock.
 */
export async function letStoppedHoldersFinish(file: string, hintsFolder: string): Promise<void> {
  for (const pid of lockHolders(file)) {
    if (!isFrozen({ pid }) || !hasOpen(pid, hintsFolder)) continue;
    for (let burst = 0; burst < MAX_BURSTS && lockHolders(file).includes(pid); burst++) {
      process.kill(pid, "SIGCONT");
      await sleep(BURST_MS);
      process.kill(pid, "SIGSTOP");
      // The signal takes a moment, in which the process could take the lock again.
      await sleep(2);
    }
  }
}

function lockHolders(file: string): number[] {
  const inodes = [file, `${file}-shm`].map(
    (path) => statSync(path, { throwIfNoEntry: false })?.ino,
  );
  const locks = orElse("", () => readFileSync("/proc/locks", "utf8"));
  const pids = Array.from(locks.matchAll(/^\d+: POSIX +ADVISORY +WRITE (\d+) \w+:\w+:(\d+) /gm))
    .filter(([, , inode]) => inodes.includes(Number(inode)))
    .map(([, pid]) => Number(pid));
  return [...new Set(pids)];
}

export function hasOpen(pid: number, path: string): boolean {
  const descriptors = orElse([], () => readdirSync(`/proc/${pid}/fd`));
  return descriptors.some(
    (name) => orElse("", () => readlinkSync(`/proc/${pid}/fd/${name}`)) === path,
  );
}

function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
