import { expect, test } from "vitest";
import { isDead } from "./liveness.ts";

const HOUR = 3_600_000;
const afterOutage = { sinceBeatMs: 320_000, watchedMs: 20_000, outage: "seen" };

test.each([
  ["its pids are gone", { sinceBeatMs: 0, watchedMs: 0, pids: "gone" }, true],
  ["it is frozen", { sinceBeatMs: 20_000, watchedMs: 17_000, pids: "alive" }, true],
  ["it is silent and the clock went back", { sinceBeatMs: -HOUR, watchedMs: 20_000 }, true],
  ["its lease has not run out", { sinceBeatMs: 19_999, watchedMs: 19_999 }, false],
  ["the clock jumped ahead between two heartbeats", { sinceBeatMs: HOUR, watchedMs: 4000 }, false],
  [
    "both have just woken from sleep",
    { sinceBeatMs: 8 * HOUR, watchedMs: 0, pids: "alive" },
    false,
  ],
  ["it is still silent after an outage", { ...afterOutage, watchedMs: 200_000 }, false],
  ["an outage has outlasted its pause", { ...afterOutage, sinceBeatMs: 612_000 }, true],
  ["it is frozen after an outage", { ...afterOutage, pids: "frozen" }, true],
  ["it died during an outage", { ...afterOutage, watchedMs: 0, pids: "gone" }, true],
  ["a new observer finds it long silent", { sinceBeatMs: 300_000, watchedMs: 59_000 }, false],
  ["that observer has waited a minute", { sinceBeatMs: 300_000, watchedMs: 60_000 }, true],
  ["it was replaced within seconds", { sinceBeatMs: 27_000, watchedMs: 17_000 }, true],
  ["it is long silent on SQLite", { ...afterOutage, outage: "impossible" }, true],
])("whether a process is dead when %s", (_, observation, expected) => {
  expect(isDead({ pids: "unknown", outage: "unseen", ...observation })).toBe(expected);
});
