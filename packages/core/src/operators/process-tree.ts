import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

const POLL_MS = 25;

/**
 * Asks a process and its descendants to end, and kills those that have not after `graceMs`. They
 * share the caller's process group, and so cannot be signalled as one.
 */
export async function endTree(root: number, graceMs: number): Promise<void> {
  const deadline = performance.now() + graceMs;
  let left = signalTrees([root], "SIGTERM");
  while (left.length > 0 && performance.now() < deadline) {
    await delay(POLL_MS);
    const parents = livingProcesses();
    left = left.filter((pid) => parents.has(pid));
  }
  signalTrees(left, "SIGKILL");
}

/** Each process is stopped first, so that none forks or loses its parent meanwhile. */
function signalTrees(roots: number[], name: NodeJS.Signals): number[] {
  const tree = new Set<number>();
  try {
    for (let found = roots; found.length > 0; ) {
      for (const pid of found) {
        tree.add(pid);
        signal(pid, "SIGSTOP");
      }
      found = [...livingProcesses()].flatMap(([pid, parent]) =>
        tree.has(parent) && !tree.has(pid) ? [pid] : [],
      );
    }
  } finally {
    for (const pid of tree) signal(pid, name);
    for (const pid of tree) signal(pid, "SIGCONT");
  }
  return [...tree];
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself, or belongs to another user.
  }
}

/** The parent of each process that is not a zombie. */
function livingProcesses(): Map<number, number> {
  // Slim Linux images have no ps.
  const lines =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          .map(linuxProcess)
      : execFileSync("ps", ["-A", "-o", "pid=", "-o", "state=", "-o", "ppid="], {
          encoding: "utf8",
        }).split("\n");
  return new Map(
    lines.flatMap((line): [number, number][] => {
      const [, pid, parent] = /^\s*(\d+)\s+[^Z\s]\S*\s+(\d+)/.exec(line) ?? [];
      return pid ? [[Number(pid), Number(parent)]] : [];
    }),
  );
}

function linuxProcess(pid: string): string {
  try {
    // The fields are "pid (name) state parent", and the name may hold anything.
    return readFileSync(`/proc/${pid}/stat`, "utf8").replace(/\(.*\)/s, "");
  } catch {
    return "";
  }
}
