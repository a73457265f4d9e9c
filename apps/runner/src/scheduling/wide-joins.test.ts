import { decideTrigger, finalTaskStates, triggerRules } from "@millrace/core/engine";
import { expect, test } from "vitest";
import { sampleParents } from "./wide-joins.ts";
import fc from "fast-check";

test("a glance never holds back a task that all of its parents would let go", () => {
  const upstream = Array.from({ length: 24 }, (_, index) => String(index));
  const order = fc.shuffledSubarray(upstream, { minLength: upstream.length });
  const state = fc.constantFrom(...finalTaskStates);
  let saved = 0;
  fc.assert(
    fc.property(
      fc.constantFrom(...triggerRules),
      order,
      state,
      state,
      fc.nat(23),
      (rule, ending, usual, odd, oddOne) => {
        const states = new Map(upstream.map((id) => [id, "running"]));
        for (const id of ending) {
          if (decideTrigger(rule, states.values()) !== "wait") return;
          states.set(id, id === String(oddOne) ? odd : usual);
          if (
            decideTrigger(
              rule,
              sampleParents({ upstream }, [id]).upstream.map((parent) => states.get(parent)),
            ) !== "wait"
          )
            continue;
          saved++;
          expect(decideTrigger(rule, states.values())).toBe("wait");
        }
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
  expect(saved).toBeGreaterThan(1000);
});
