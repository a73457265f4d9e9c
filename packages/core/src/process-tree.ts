// Finds, pauses and ends all that a process has started. It is an entry of its own and imports
// nothing of ours, so that the runner's guardian stays small.
//
// A process can leave its parent, its group and its session, so it is also known by a mark: a
// number that it inherits twice. One copy is in its environment. On Linux the other is its limit on
// resident memory, which the kernel does not enforce and which survives `env -i`.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

export interface ProcessTree {
  /** These processes belong to it, with their descendants and the groups that they lead. */
  readonly roots: readonly number[];
  /** So does each process with such a mark, and its descendants. */
  hasMark(mark: number): boolean;
  /** No member is older than this `startTime`, so the marks of older processes are not read. */
  readonly since?: number;
  /** This process and its descendants are left out. */
  readonly except?: number;
}

interface Process {
  readonly parent: number;
  readonly group: number;
  readonly marks: readonly number[];
}

/** It lists every mark, since a task can run a Millrace that marks its own children. */
export const MARKS_VARIABLE = "MILLRACE_MARKS";

const IS_LINUX = process.platform === "linux";
const POLL_MS = 5;
/** A killed process runs no more of its own code, so one that hangs in the kernel is left behind. */
const DYING_MS = 5000;
/** Ends a search on a machine where processes come and go without a break. */
const MAX_LISTINGS = 20;

const WARM = Symbol.for("millrace.warm-processes");

/**
 * The processes that this one keeps from try to try, with the bytes that each takes. The map is
 * global, so that a project's own copy of core shares it with the runner's.
 */
export function warmProcesses(): Map<number, number> {
  return ((globalThis as { [WARM]?: Map<number, number> })[WARM] ??= new Map());
}

export function withMark(env: NodeJS.ProcessEnv, mark: number): NodeJS.ProcessEnv {
  return { ...env, [MARKS_VARIABLE]: [env[MARKS_VARIABLE], mark].filter(Boolean).join(",") };
}

/**
 * Wraps a command so that it gets the mark as its limit too. The mark must be above 2^40 to be no
 * real limit. Node cannot set a limit, so a shell does, and then becomes the program.
 */
export function markedCommand(
  argv: readonly string[],
  env: NodeJS.ProcessEnv,
  mark: number,
): { argv: [string, ...string[]]; env: NodeJS.ProcessEnv } {
  // Some shells drop the variables whose names they cannot spell.
  const dropped = Object.entries(env)
    .filter(([name, value]) => value !== undefined && !/^[a-z_]\w*$/i.test(name))
    .map((entry) => entry.join("="));
  const program = dropped.length > 0 ? ["/usr/bin/env", "--", ...dropped, ...argv] : argv;
  const script = `ulimit -S -m ${mark} 2>/dev/null; exec "$@"`;
  return {
    argv: (IS_LINUX ? ["/bin/sh", "-c", script, "sh", ...program] : argv) as [string],
    env: withMark(env, mark),
  };
}

/** The living members, parents first. The calling process is never one. */
export function listTree(tree: ProcessTree): number[] {
  return createSearch(tree)();
}

/** Stops every member, and returns those that may be signalled. */
export function pauseTree(tree: ProcessTree): number[] {
  const findMore = createSearch(tree);
  const paused: number[] = [];
  // A member can fork until it is stopped.
  for (let found = findMore(); found.length > 0; ) {
    const stopped = found.filter((pid) => signal(pid, "SIGSTOP"));
    paused.push(...stopped);
    found = stopped.length > 0 || !found.every(isRunning) ? findMore() : [];
  }
  return paused;
}

/** Children go first, so that a shell never sees its job as stopped. */
export function resumeTree(tree: ProcessTree): void {
  for (const pid of listTree(tree).toReversed()) signal(pid, "SIGCONT");
}

/** Sends SIGKILL to every member before it returns, and resolves once they are gone. */
export async function killTree(tree: ProcessTree): Promise<void> {
  const members = pauseTree(tree);
  // Children go first, since the kernel wakes a stopped group that loses its last parent.
  for (const pid of members.toReversed()) signal(pid, "SIGKILL");
  await waitForExits(members, DYING_MS);
}

/** Asks every member to end, and kills those that have not after `graceMs`. */
export async function endTree(tree: ProcessTree, graceMs: number): Promise<void> {
  const members = pauseTree(tree);
  if (members.length === 0) return;
  for (const pid of members) signal(pid, "SIGTERM");
  for (const pid of members) signal(pid, "SIGCONT");
  await killTree({ ...tree, roots: await waitForExits(members, graceMs) });
}

/** When the process started, in clock ticks since boot. It is known on Linux only. */
export function startTime(pid: number): number | undefined {
  return readStatus(pid)?.startTime;
}

/** Returns those that are still running when the time is up. */
async function waitForExits(pids: number[], ms: number): Promise<number[]> {
  const deadline = performance.now() + ms;
  let left = pids.filter(isRunning);
  while (left.length > 0 && performance.now() < deadline) {
    await delay(POLL_MS);
    left = left.filter(isRunning);
  }
  return left;
}

function isRunning(pid: number): boolean {
  return IS_LINUX ? readStatus(pid) !== undefined : signal(pid, 0);
}

/** False when the process has ended or belongs to another user. */
function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Returns a function that gives the members that it has not given before, parents first. */
function createSearch(tree: ProcessTree): () => number[] {
  const table = new Map<number, Process | undefined>();
  const given = new Set([process.pid]);
  const roots = new Set(tree.roots);

  const ancestry = (pid: number): number[] => {
    const line = new Set<number>();
    for (let next: number | undefined = pid; next && !line.has(next); ) {
      line.add(next);
      next = table.get(next)?.parent;
    }
    return [...line];
  };
  const belongs = (pid: number): boolean => {
    const { group = 0, marks = [] } = table.get(pid) ?? {};
    return roots.has(pid) || roots.has(group) || marks.some((mark) => tree.hasMark(mark));
  };

  return () => {
    if (IS_LINUX) addFromProc(table, tree.since ?? 0);
    else addFromPs(table);
    const found = [...table]
      .filter(([pid, entry]) => entry && !given.has(pid))
      .map(([pid]) => ({ pid, line: ancestry(pid) }))
      .filter(({ line }) => line.some(belongs) && !line.includes(tree.except ?? 0))
      .toSorted((a, b) => a.line.length - b.line.length)
      .map(({ pid }) => pid);
    for (const pid of found) given.add(pid);
    return found;
  };
}

function addFromProc(table: Map<number, Process | undefined>, since: number): void {
  // A process that ends while the list is read may have forked first, as a daemon's parent does.
  for (let listing = 0, hasAnyEnded = true; hasAnyEnded && listing < MAX_LISTINGS; listing++) {
    hasAnyEnded = false;
    for (const pid of readdirSync("/proc").map(Number)) {
      if (!pid || table.has(pid)) continue;
      const status = readStatus(pid);
      const marks = status && (status.startTime < since ? [] : readMarks(pid));
      table.set(pid, status && marks && { ...status, marks });
      hasAnyEnded ||= !marks;
    }
  }
}

const statusBuffer = Buffer.allocUnsafe(1024);

/** Undefined for a process that has ended. */
function readStatus(pid: number): { parent: number; group: number; startTime: number } | undefined {
  let text: string;
  let fd: number | undefined;
  try {
    // This takes half the time of readFileSync, and is done for every process of the machine.
    fd = openSync(`/proc/${pid}/stat`, "r");
    text = statusBuffer.toString("latin1", 0, readSync(fd, statusBuffer));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  // The fields follow the program's name, which is in brackets and may hold anything.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ", 20);
  // A process whose first thread has ended shows as a zombie while its other threads run.
  if (/[ZX]/.test(fields[0] ?? "X") && Number(fields[17]) <= 1) return undefined;
  return { parent: Number(fields[1]), group: Number(fields[2]), startTime: Number(fields[19]) };
}

/** Undefined for a process that has ended. */
function readMarks(pid: number): number[] | undefined {
  const marks: number[] = [];
  try {
    const [, bytes] =
      /^Max resident set +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, "latin1")) ?? [];
    if (bytes) marks.push(Number(bytes) / 1024);
    marks.push(...marksIn(readFileSync(`/proc/${pid}/environ`, "latin1")));
  } catch {
    // The environment of another user's process cannot be read.
    if (!isRunning(pid)) return undefined;
  }
  return marks;
}

const MARKS_IN_TEXT = new RegExp(`(?:^|[\\0 ])${MARKS_VARIABLE}=([\\d,]+)`);

function marksIn(environment: string): number[] {
  return MARKS_IN_TEXT.exec(environment)?.[1]?.split(",").map(Number) ?? [];
}

function addFromPs(table: Map<number, Process | undefined>): void {
  const showEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const columns = ["pid=", "ppid=", "pgid=", "state=", "command="].flatMap((name) => ["-o", name]);
  const ps = spawnSync("ps", ["-A", "-ww", showEnvironment, ...columns], {
    encoding: "latin1",
    maxBuffer: Infinity,
  });
  for (const line of ps.stdout?.split("\n") ?? []) {
    const [, pid, parent, group] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    if (pid && Number(pid) !== ps.pid)
      table.set(Number(pid), {
        parent: Number(parent),
        group: Number(group),
        marks: marksIn(line),
      });
  }
}
