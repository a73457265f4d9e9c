import assert from "node:assert/strict";
import { lackOfRoom } from "@millrace/core/engine";

interface PoolSlotsCase {
  readonly size: number;
  /** The slots of each task that is running. */
  readonly running: readonly number[];
  readonly wanted: number;
  readonly expected: "run" | "wait";
}

export function checkPoolSlots({ size, running, wanted, expected }: PoolSlotsCase): void {
  const held = running.reduce((sum, slots) => sum + slots, 0);
  assert.equal(lackOfRoom(size, held, wanted) ? "wait" : "run", expected);
}
