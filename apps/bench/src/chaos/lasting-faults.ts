import { setTimeout as sleep } from "node:timers/promises";
import type { Running } from "../harness/programs.ts";
import type { Project } from "../harness/project.ts";
import { until } from "../harness/timing.ts";
import type { Fault } from "./topology.ts";

/** Longer than a lease and the sweep that follows it. */
export const PAST_THE_LEASE_MS = 27_000;

type End = () => unknown;

/** A fault that begins, lasts, and is ended by the function that `begin` returns. */
export function lasting(
  fault: Omit<Fault, "strike"> & { lastsMs: number },
  begin: (victim: number) => End | Promise<End>,
): Fault {
  return {
    ...fault,
    async strike(victim) {
      const end = await begin(victim);
      await sleep(fault.lastsMs);
      await end();
      return true;
    },
  };
}

/** Returns a function that wakes the process. */
export function freeze({ child }: Running): () => void {
  child.kill("SIGSTOP");
  return () => void child.kill("SIGCONT");
}

/** Requires that a write gets through soon, although a frozen process holds the write lock. */
export async function expectLockFreed(project: Project): Promise<void> {
  const write = (): Promise<boolean> =>
    project.run("variables", "set", "after_lock", "1").then(
      () => true,
      () => false,
    );
  await until("a frozen process to lose the write lock", write, { limitMs: PAST_THE_LEASE_MS });
}
