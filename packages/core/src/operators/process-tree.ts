import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/**
 * Kills a process and its descendants, which share the caller's process group and so cannot be
 * signalled as one. Each is stopped first, so that none forks or loses its parent meanwhile.
 */
export function killTree(root: number): void {
  const tree = new Set<number>();
  try {
    for (let found = [root]; found.length > 0; ) {
      for (const pid of found) {
        tree.add(pid);
        signal(pid, "SIGSTOP");
      }
      found = processes().flatMap(([pid, parent]) =>
        tree.has(parent) && !tree.has(pid) ? [pid] : [],
      );
    }
  } finally {
    for (const pid of tree) signal(pid, "SIGKILL");
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself, or belongs to another user.
  }
}

function processes(): [pid: number, parent: number][] {
  // Slim Linux images have no ps.
  const lines =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          .map(linuxProcess)
      : execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" }).split("\n");
  return lines.flatMap((line): [number, number][] => {
    const [, pid, parent] = /(\d+)\s+(\d+)/.exec(line) ?? [];
    return pid ? [[Number(pid), Number(parent)]] : [];
  });
}

function linuxProcess(pid: string): string {
  try {
    // The fields are "pid (name) state parent", and the name may hold anything.
    return readFileSync(`/proc/${pid}/stat`, "utf8").replace(/\(.*\) \S/s, "");
  } catch {
    return "";
  }
}
