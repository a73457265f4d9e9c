import { expect, test } from "vitest";
import { Throttle } from "./throttle.ts";

test("the wait doubles up to a quarter of an hour, and is forgotten after a quiet hour", () => {
  const throttle = new Throttle(2);
  let now = 0;
  const waits = Array.from({ length: 9 }, () => {
    throttle.fail("a", now);
    const wait = throttle.waitMs("a", now);
    now += wait;
    return wait / 1000;
  });
  expect(waits).toEqual([0, 15, 30, 60, 120, 240, 480, 900, 900]);
  expect([throttle.waitMs("a", now), throttle.waitMs("b", 0)]).toEqual([0, 0]);
  throttle.fail("a", now + 3_600_000);
  expect(throttle.waitMs("a", now + 3_600_000)).toBe(0);
});
