import { expect, test } from "vitest";
import { Fence } from "../src/engine/fence.ts";
import { PausableTimers } from "../src/execution/pausable-timers.ts";
import { FENCE_AFTER_MS, PAUSE_LIMIT_MS } from "../src/scheduling/liveness.ts";
import { createChance } from "./simulation/chance.ts";

const SEEDS = Array.from({ length: 200 }, (_, seed) => seed);

/** A clock that moves only when it is told to. */
function createClock() {
  const timers = new Set();
  let now = 0;
  return {
    now: () => now,
    after(ms, fire) {
      const timer = { at: now + ms, fire };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    /** A frozen process fires no timer. */
    passSecond(isFrozen = false) {
      now += 1000;
      for (const timer of timers)
        if (!isFrozen && timer.at <= now && timers.delete(timer)) timer.fire();
    },
  };
}

test("a try never runs without a lease, and is killed only for a reason", () => {
  const problems = SEEDS.flatMap((seed) => {
    const chance = createChance(seed);
    const clock = createClock();
    let [state, guardianAt, renewedAt, hasReason] = ["running", Infinity, 0, false];
    const become = (next) => () => void (state = state === "killed" ? state : next);
    const fence = new Fence(
      {
        fenceAt: (time) => (guardianAt = time),
        pauseLeased: become("paused"),
        resumeLeased: become("running"),
        killLeased: become("killed"),
      },
      clock,
      () => {},
    );
    fence.renew(0, true);

    for (let round = 0; round < 30; round++) {
      const seconds = chance.pick([1, 4, 11, 13, 17, 300, 700]);
      const isFrozen = chance.odds(0.1);
      // The renewal that ends the wait may have been on its way for all of it.
      const began = clock.now() + (chance.odds(0.3) ? 0 : seconds * 1000);
      for (let second = 0; second < seconds; second++) {
        clock.passSecond(isFrozen);
        const silentMs = clock.now() - renewedAt;
        hasReason ||= isFrozen || silentMs > PAUSE_LIMIT_MS;
        if (clock.now() >= guardianAt) state = "killed";
        if (state === "running" && silentMs >= FENCE_AFTER_MS) return `${seed} ran on`;
        if (state === "killed" && !hasReason) return `${seed} was killed`;
      }
      const isHeld = chance.odds(0.9);
      hasReason ||= !isHeld;
      fence.renew((renewedAt = began), isHeld);
      if (!isHeld && state !== "killed") return `${seed} outlived its lease`;
      if (state === "paused" && began === clock.now()) return `${seed} was not resumed`;
      if (state === "killed" && began === clock.now()) [state, hasReason] = ["running", false];
    }
    return [];
  });
  expect(problems).toEqual([]);
});

test("a timer counts only the time in which neither its clock nor that clock's base is paused", () => {
  const counted = SEEDS.map((seed) => {
    const chance = createChance(seed);
    const clock = createClock();
    const outer = new PausableTimers(clock);
    const inner = new PausableTimers(outer);
    const pauses = [];
    let [seconds, hasFired] = [0, false];
    inner.after(20_000, () => (hasFired = true));
    inner.after(10_000, () => (hasFired = true))();
    for (let round = 0; round < 1000; round++) {
      if (chance.odds(0.2)) pauses.push(chance.pick([outer, inner]).pause());
      else if (chance.odds(0.5)) pauses.shift()?.();
      if (pauses.length === 0) seconds++;
      clock.passSecond();
      if (hasFired) return seconds;
    }
    return "never";
  });
  expect(new Set(counted)).toEqual(new Set([20]));
});
