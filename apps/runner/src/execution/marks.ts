// Each child passes a mark on to all that it starts (see core's process-tree.ts). From the highest
// bit down, a mark holds: a one, 34 bits that name the runner, the child's number, and whether the
// child works under a lease.
import { createHash } from "node:crypto";
import { killTree, listTree, type ProcessTree } from "@millrace/core/process-tree";
import { machineId, type PidStamp } from "../pid-stamps.ts";

const MARKS_PER_RUNNER = 2 ** 18;

function firstMarkOf({ pid, startedAt }: PidStamp): number {
  const hash = createHash("sha256").update(`${machineId()} ${pid} ${startedAt}`).digest();
  return 2 ** 52 + (hash.readUIntBE(0, 5) % 2 ** 34) * MARKS_PER_RUNNER;
}

/** Returns a function that gives the runner's next mark. The numbers start over when they run out. */
export function createMarks(runner: PidStamp): (isLeased: boolean) => number {
  const first = firstMarkOf(runner);
  let count = 0;
  return (isLeased) => first + ((2 * count++) % MARKS_PER_RUNNER) + Number(isLeased);
}

/**
 * Kills what is left of the tries of another runner on this machine, whose guardian may have died
 * or frozen with it. Returns true if it found any process, which may not have ended yet.
 */
export function killOrphans(runner: PidStamp): boolean {
  const first = firstMarkOf(runner);
  const tree: ProcessTree = {
    roots: [],
    hasMark: (mark) => mark >= first && mark < first + MARKS_PER_RUNNER && mark % 2 === 1,
    // One of those tries may have started this very runner.
    except: process.pid,
  };
  if (listTree(tree).length === 0) return false;
  void killTree(tree);
  return true;
}
