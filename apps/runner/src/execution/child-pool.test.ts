import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { ChildPool } from "./child-pool.ts";

const turn = () => new Promise(setImmediate);

function createPool(options = {}) {
  const children = [];
  function spawn(runtime) {
    if (runtime === "missing") throw new Error("No such runtime.");
    const child = { runtime, ran: new Set(), isUsable: true, memoryBytes: 10, ready: turn() };
    const gone = new Promise((resolve) => {
      Object.assign(child, { kill: async () => resolve((child.isUsable = false)) });
    });
    children.push(Object.assign(child, { gone }));
    return children.at(-1);
  }
  const maxIdle = { count: 4, bytes: Infinity };
  const pool = new ChildPool({
    size: 3,
    keepsSpare: false,
    idleMs: 1e6,
    maxIdle,
    spawn,
    ...options,
  });
  onTestFinished(() => pool.close());
  const run = (bundleHash, runtime = "node") =>
    pool.use({ runtime, bundleHash }, async (child) => {
      expect(child).toMatchObject({ runtime, isUsable: true });
      child.ran.add(bundleHash ?? Symbol());
      await turn();
    });
  const alive = () => children.filter(({ isUsable }) => isUsable).flatMap(({ ran }) => [...ran]);
  return { pool, children, run, alive };
}

test("whatever the order of calls, a child runs the code of one file, and every call ends", async () => {
  const call = fc.tuple(
    fc.constantFrom(undefined, ..."abcdef".split("")),
    fc.constantFrom("node", "other"),
  );
  for (const bursts of fc.sample(fc.array(fc.array(call)), { seed: 1, numRuns: 30 })) {
    const { pool, children, run, alive } = createPool();
    for (const burst of bursts) await Promise.all(burst.map((args) => run(...args)));
    expect(children.filter(({ ran }) => ran.size > 1)).toEqual([]);
    expect(alive().length).toBeLessThanOrEqual(4);
    expect(pool.free).toBe(3);
  }
});

test.each([
  { count: 3, bytes: Infinity },
  { count: 99, bytes: 35 },
])("past %o the least recently used child is ended", async (maxIdle) => {
  const { run, alive } = createPool({ maxIdle });
  for (const file of "aabbccadd") await run(file);
  expect(alive()).toEqual(["a", "c", "d"]);
});

test("files that run once do not push out those that run often, and stay when they come back", async () => {
  const { run, alive } = createPool({ maxIdle: { count: 8, bytes: Infinity } });
  for (const file of "aabcdefghijklm") await run(file);
  expect(alive()).toEqual(["a", "l", "m"]);
  for (const file of "bcd") await run(file);
  expect(alive()).toEqual("almbcd".split(""));
});

test("spares are stocked up to the bound on idle children, and serve any file", async () => {
  const { pool, children, run } = createPool();
  pool.stockSpares(9);
  await expect.poll(() => children.length).toBe(4);
  for (const file of "abcd") await run(file);
  expect(children.map(({ ran }) => ran.size)).toEqual([1, 1, 1, 1]);
});

test("a plan counts each idle child once, and lets a broken runtime fail its calls", async () => {
  const { pool, run } = createPool();
  await run("a");
  await expect(run("c", "missing")).rejects.toThrow("No such runtime.");
  const hasChildFor = pool.planCalls();
  expect("baa".split("").map((bundleHash) => hasChildFor({ runtime: "node", bundleHash }))).toEqual(
    [false, true, false],
  );
  expect(hasChildFor({ runtime: "missing", bundleHash: "c" })).toBe(true);
});

test("a blank child whose imports are outdated serves no call", async () => {
  const { pool, children, run } = createPool();
  pool.grow(1, "other");
  await expect.poll(() => pool.idle).toBe(1);
  children[0].isOutdated = true;
  await run("a", "other");
  expect(children.map(({ isUsable }) => isUsable)).toEqual([false, true]);
});
