// A process that outlives the runner for a moment, to kill the process groups that it leaves. It
// also kills those of tries whose lease was not renewed in time, even while the runner is frozen.
// Orders come on stdin, a line each. It imports only the clock, so that it stays small.
import { createInterface } from "node:readline";
import { processClock } from "../clock.ts";

const clock = processClock();
const groups = new Map<number, { isLeased: boolean }>();
let cancelFence = (): void => {};

function killGroups(onlyLeased: boolean): void {
  for (const [pid, { isLeased }] of groups) {
    try {
      if (isLeased || !onlyLeased) process.kill(-pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [order, argument] = line.split(" ");
    if (order === "forget") groups.delete(Number(argument));
    else if (order !== "fence") groups.set(Number(argument), { isLeased: order === "leased" });
    else {
      cancelFence();
      const leftMs = Number(argument) - clock.now();
      cancelFence = clock.after(Math.max(0, leftMs), () => killGroups(true));
    }
  })
  .on("close", () => {
    killGroups(false);
    process.exit();
  });
