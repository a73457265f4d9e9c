import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Skipped } from "../measurement.ts";

/** Linux reports CPU time in these units, whatever the kernel's own tick. */
const MS_PER_TICK = 10;

export function needProcessFigures(): void {
  if (!existsSync("/proc/self/stat")) throw new Skipped("it reads /proc, so it needs Linux.");
}

/** Empty for a process that has just ended. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const commandLine = (pid: number): string => read(pid, "cmdline");

/** The fields of its stat line, from its state onwards. */
const statFields = (pid: number): number[] =>
  read(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** The process and all its descendants. */
export function processTree(root: number): number[] {
  const parents = readdirSync("/proc")
    .map(Number)
    .filter(Number.isInteger)
    .map((pid) => ({ pid, parent: statFields(pid)[1] }));
  const below = (pid: number): number[] => [
    pid,
    ...parents.filter(({ parent }) => parent === pid).flatMap((child) => below(child.pid)),
  ];
  return below(root);
}

/** CPU used so far, counting children that have already ended. */
export const cpuMs = (pids: readonly number[]): number =>
  MS_PER_TICK * sum(pids.flatMap((pid) => statFields(pid).slice(11, 15)));

/** Proportional set size, in which a page that several processes share counts once. */
export const pssMb = (pids: readonly number[]): number =>
  sum(
    pids.flatMap((pid) =>
      [...(read(pid, "smaps_rollup") || read(pid, "smaps")).matchAll(/^Pss:\s+(\d+)/gm)].map(
        ([, kb]) => Number(kb),
      ),
    ),
  ) / 1024;
