import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Names a process even after its pid is used again. `startedAt` is known on Linux only. */
export interface PidStamp {
  readonly pid: number;
  readonly startedAt: string | null;
}

/** Two processes get the same id only if each can see the other's pid. */
export function machineId(): string {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

function readStatus(pid: number): { state?: string; startedAt: string | null } {
  try {
    // The second field is the program's name in brackets, and may hold anything.
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    return { state: fields[0], startedAt: fields[19] ?? null };
  } catch {
    return { startedAt: null };
  }
}

export function stampPid(pid: number): PidStamp {
  return { pid, startedAt: readStatus(pid).startedAt };
}

export function isAlive({ pid, startedAt }: PidStamp): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return false;
  }
  const status = readStatus(pid);
  return status.state !== "Z" && (status.startedAt === null || status.startedAt === startedAt);
}

/** Whether the process was stopped by a signal. It is known on Linux only. */
export function isFrozen({ pid }: Pick<PidStamp, "pid">): boolean {
  return readStatus(pid).state === "T";
}

/** Compares the boots in two machine ids, which must be known to come from one machine. */
export function isEarlierBoot(other: string, own: string): boolean {
  return other.includes(" ") && own.includes(" ") && other.split(" ")[0] !== own.split(" ")[0];
}

/** Parses a process's `pids` column, which has its own stamp and then its guardian's. */
export function parseStamps(pids: string): PidStamp[] {
  return JSON.parse(pids) as PidStamp[];
}
