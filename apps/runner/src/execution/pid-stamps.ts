import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Names a process even after its pid is used again. `startedAt` is known on Linux only. */
export interface PidStamp {
  readonly pid: number;
  readonly startedAt: string | null;
}

/** Equal for two processes only if each can see the other's pid. */
export function machineId(): string {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

function readStatus(pid: number): { isZombie: boolean; startedAt: string | null } {
  try {
    // The second field is the program's name in brackets, and may hold anything.
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    return { isZombie: fields[0] === "Z", startedAt: fields[19] ?? null };
  } catch {
    return { isZombie: false, startedAt: null };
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
  return !status.isZombie && (status.startedAt === null || status.startedAt === startedAt);
}

/** For two ids that are known to be of one machine. */
export function isEarlierBoot(other: string, own: string): boolean {
  return other.includes(" ") && own.includes(" ") && other.split(" ")[0] !== own.split(" ")[0];
}
