// A process that outlives the runner for a moment, to kill the process trees that it leaves. It also
// kills those of tries when the runner stops moving the fence, as a frozen runner does. Orders come
// on stdin, a line each. It imports little, so that it stays small.
import { createInterface } from "node:readline";
import { killTree } from "@millrace/core/process-tree";
import { processClock } from "../clock.ts";

const clock = processClock();
/** The runner's children, by their marks. */
const children = new Map<number, { pid: number; isLeased: boolean }>();
let fenceAt = Infinity;
let cancelFence = (): void => {};

async function killChildren(onlyLeased: boolean): Promise<void> {
  const doomed = new Map([...children].filter(([, { isLeased }]) => isLeased || !onlyLeased));
  if (doomed.size === 0) return;
  await killTree({
    roots: [...doomed.values()].map(({ pid }) => pid),
    hasMark: (mark) => doomed.has(mark),
  });
}

function moveFence(time: number): void {
  cancelFence();
  fenceAt = time;
  // If this process was the slow one, an order that moves the fence is waiting to be read.
  cancelFence = clock.after(Math.max(0, time - clock.now()), () =>
    setImmediate(() => fenceAt === time && void killChildren(true)),
  );
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [order, argument, pid] = line.split(" ");
    if (order === "fence") moveFence(Number(argument));
    else if (order === "forget") children.delete(Number(argument));
    else children.set(Number(argument), { pid: Number(pid), isLeased: order === "leased" });
  })
  .on("close", () => void killChildren(false).finally(() => process.exit()));
