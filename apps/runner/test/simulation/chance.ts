import { createHash } from "node:crypto";

/** Draws that are the same for the same seed. */
export function createChance(seed) {
  let state = createHash("sha256").update(String(seed)).digest().readUInt32LE();
  const next = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  const pick = (list) => list[between(0, list.length - 1)];
  return {
    next,
    between,
    pick,
    odds: (probability) => next() < probability,
    /** One of the object's keys, as often as its value says. */
    weighted: (weights) =>
      pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key))),
  };
}
