// The guardian kills a dead runner's tasks. Where the two were killed together, the process that
// settles the runner's tries finds those tasks by a mark in their environment. Linux only.
import { readdirSync, readFileSync } from "node:fs";
import type { PidStamp } from "./pid-stamps.ts";

const MARK = "MILLRACE_RUNNER";

/** For the environment of the runner's children, which pass it on to theirs. */
export function markOf({ pid, startedAt }: PidStamp): { [MARK]: string } {
  return { [MARK]: `${pid}-${startedAt}` };
}

/** Kills what is left of a dead runner's tasks. True when there was some, which may not have ended yet. */
export function killOrphans(runner: PidStamp): boolean {
  if (runner.startedAt === null) return false;
  const mark = `${MARK}=${markOf(runner)[MARK]}\0`;
  let isAnyLeft = false;
  for (const pid of readdirSync("/proc").map(Number).filter(Number.isInteger)) {
    try {
      // A task may have started this very runner.
      if (pid === process.pid || !readFileSync(`/proc/${pid}/environ`).includes(mark)) continue;
      process.kill(pid, "SIGKILL");
      isAnyLeft = true;
    } catch {
      // It has ended, or is another user's.
    }
  }
  return isAnyLeft;
}
