import { expect, test } from "vitest";
import { isDead } from "./liveness.ts";

const HOUR = 3_600_000;

test.each([
  ["its pids are gone", { sinceBeatMs: 0, watchedMs: 0, pids: "gone" }, true],
  ["it is frozen", { sinceBeatMs: 20_000, watchedMs: 17_000, pids: "alive" }, true],
  ["it is silent and the clock went back", { sinceBeatMs: -HOUR, watchedMs: 20_000 }, true],
  ["its lease has not run out", { sinceBeatMs: 19_999, watchedMs: 19_999 }, false],
  ["the clock jumped ahead between two beats", { sinceBeatMs: HOUR, watchedMs: 4000 }, false],
  [
    "both have just woken from sleep",
    { sinceBeatMs: 8 * HOUR, watchedMs: 0, pids: "alive" },
    false,
  ],
])("whether a process is dead when %s", (_, sighting, expected) => {
  expect(isDead({ pids: "unknown", ...sighting })).toBe(expected);
});
