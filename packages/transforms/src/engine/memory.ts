import { totalmem } from "node:os";
import { refusal } from "@millrace/core";

const KIB = 1024;
export const MIB = KIB * KIB;
/** The rest is left to Node, the scheduler and whatever else the machine runs. */
const MACHINE_SHARE = 0.6;
const SMALLEST_SHARE = 128 * MIB;
const SMALLEST_SETTING = 64 * MIB;

/** A container's limit where there is one, else the machine's memory. */
export function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** The bytes that one operation may use, when its process is running `operations` of them. */
export function memoryLimit(env: NodeJS.ProcessEnv, machine: number, operations: number): number {
  const tasks = Math.max(1, Number(env.MILLRACE_PARALLELISM) || 1);
  const forTask = env.MILLRACE_TRANSFORM_MEMORY
    ? parseSize(env.MILLRACE_TRANSFORM_MEMORY)
    : Math.max(SMALLEST_SHARE, (machine * MACHINE_SHARE) / tasks);
  return Math.floor(Math.max(forTask / operations, Math.min(forTask, SMALLEST_SHARE)));
}

function parseSize(text: string): number {
  const [, amount, unit = "", binary] = /^\s*(\d+(?:\.\d+)?)\s*([MGT])(i?)B?\s*$/i.exec(text) ?? [];
  const bytes = Number(amount) * (binary ? KIB : 1000) ** ("MGT".indexOf(unit.toUpperCase()) + 2);
  if (bytes >= SMALLEST_SETTING) return bytes;
  throw refusal(
    "transform/bad-memory-setting",
    `MILLRACE_TRANSFORM_MEMORY is "${text}", which is not a size of at least 64MiB.`,
    "Give a number and a unit, such as 512MB or 4GiB.",
  );
}
