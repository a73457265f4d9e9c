// A process that outlives the runner for a moment, to kill the process groups that it leaves. It
// also kills those of tries whose lease was not renewed in time, even while the runner is frozen.
// Orders come on stdin, a line each. It imports nothing of ours, so that it stays small.
import { createInterface } from "node:readline";

const groups = new Map<number, { isLeased: boolean }>();
let fence: NodeJS.Timeout | undefined;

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
      clearTimeout(fence);
      // The system's monotonic clock is the same in every process.
      const leftMs = Number(argument) - Number(process.hrtime.bigint() / 1_000_000n);
      fence = setTimeout(() => killGroups(true), Math.max(0, leftMs));
    }
  })
  .on("close", () => {
    killGroups(false);
    process.exit();
  });
