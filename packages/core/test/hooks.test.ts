import { expect, test, vi } from "vitest";
import { z } from "zod";
import { dagField, decodeValue, runAttempt } from "../src/engine.ts";
import { defineDag, defineHook, refusal } from "../src/index.ts";
import { fakeHook } from "../src/testing/index.ts";
import { host, request } from "./attempt.ts";
import { fail, run, skip, succeed } from "./run.ts";

const connections = {
  a: "db://me:pw@a.test",
  b: { host: "b.test" },
  db_default: "db://default.test",
};
const hookOf = (spec = {}) =>
  defineHook({
    name: "db",
    connection: z.object({ host: z.string() }),
    open: (settings) => settings,
    ...spec,
  });
const runTask = (body, options = {}, taskOptions = {}) =>
  run((dag) => dag.task("t", {}, (_, ctx) => body(ctx), taskOptions), { connections, ...options });
const definitionOf = (body) =>
  dagField.read(defineDag({ id: "d" }, (dag) => dag.task("t", {}, (_, ctx) => body(ctx))));

test("a connection is a URI or fields, and each opens once in a try", async () => {
  const open = vi.fn((settings) => settings.host);
  const db = hookOf({ open });
  const result = await runTask((ctx) =>
    Promise.all(["a", "b", "a", undefined, "db_default"].map((id) => ctx.hook(db, id))),
  );
  expect(result.outputs).toEqual(["a.test", "b.test", "a.test", "default.test", "default.test"]);
  expect(open).toHaveBeenCalledTimes(3);
});

test.each([
  ["succeeds", succeed],
  ["fails", fail],
  ["skips", skip],
])("hooks close, newest first, when the try %s", async (_, ending) => {
  const closed = [];
  const db = hookOf({ close: ({ host }) => void closed.push(host) });
  await runTask(async (ctx) => {
    await ctx.hook(db, "a");
    await ctx.hook(db, "b");
    ending({}, ctx);
  });
  expect(closed).toEqual(["b.test", "a.test"]);
});

test("a hook closes before the one that it is built on", async () => {
  const closed = [];
  const inner = hookOf({ close: () => void closed.push("inner") });
  const outer = hookOf({
    open: (_, ctx) => ctx.hook(inner, "a"),
    close: () => void closed.push("outer"),
  });
  await runTask((ctx) => ctx.hook(outer, "b"));
  expect(closed).toEqual(["outer", "inner"]);
});

test("a hook that is slow to open keeps no other open, and closes once it has opened", async () => {
  const closed = [];
  const stop = new AbortController();
  let finishOpening;
  const connection = z.object({});
  const quick = hookOf({ connection, close: () => void closed.push("quick") });
  const slow = hookOf({
    connection,
    open() {
      stop.abort(refusal("run/cancelled", "Cancelled.", "Clear it."));
      return new Promise((resolve) => (finishOpening = resolve));
    },
    close: () => void closed.push("slow"),
  });
  const dag = definitionOf(async (ctx) => [await ctx.hook(quick), await ctx.hook(slow)]);
  expect((await runAttempt(dag, request(), host(), stop.signal)).kind).toBe("failed");
  expect(closed).toEqual(["quick"]);
  finishOpening({});
  await expect.poll(() => closed).toEqual(["quick", "slow"]);
});

test("a failure to close is logged, and the others still close", async () => {
  const close = vi.fn(fail);
  const db = hookOf({ close });
  const result = await runTask(async (ctx) => [await ctx.hook(db, "a"), await ctx.hook(db, "b")]);
  expect(result.state).toBe("success");
  expect(close).toHaveBeenCalledTimes(2);
  expect(result.task("t").logs).toContain("A hook did not close cleanly: boom");
});

test("a hook that failed to open can be asked for again", async () => {
  const db = hookOf({ open: vi.fn(() => "open").mockImplementationOnce(fail) });
  expect((await runTask((ctx) => ctx.hook(db).catch(() => ctx.hook(db)))).outputs).toBe("open");
});

test("no hook opens after its try", async () => {
  let kept;
  await runTask((ctx) => void (kept = ctx));
  await expect(kept.hook(hookOf())).rejects.toMatchObject({ code: "hook/try-ended" });
});

test("a fake for one connection wins over one for all, and both over a connection", async () => {
  const db = hookOf();
  const hooks = [fakeHook(db, { host: "any" }), fakeHook(db, { host: "only b" }, "b")];
  const result = await runTask((ctx) => Promise.all([ctx.hook(db, "a"), ctx.hook(db, "b")]), {
    hooks,
  });
  expect(result.outputs).toEqual([{ host: "any" }, { host: "only b" }]);
});

test.each([
  ["connection/missing", hookOf({ connection: z.object({}) }), {}],
  ["connection/invalid", hookOf(), { db_default: { port: 1 } }],
  ["hook/not-a-hook", "postgres", connections],
])("a test's task fails with %s", async (code, type, given) => {
  const result = await runTask((ctx) => ctx.hook(type), { connections: given }, { retries: 1 });
  expect(result.task("t")).toMatchObject({ tries: 1, error: { code } });
});

test("outside tests only an unnamed connection may be absent", async () => {
  const optional = hookOf({ connection: z.object({ host: z.string().default("localhost") }) });
  const attempt = (type, connId) =>
    runAttempt(
      definitionOf((ctx) => ctx.hook(type, connId)),
      request(),
      host(),
    );
  expect(decodeValue((await attempt(optional)).result)).toEqual({ host: "localhost" });
  expect((await attempt(optional, "shop")).error.remedy).toContain("millrace connections add shop");
  expect((await attempt(hookOf())).error.remedy).toContain("millrace connections add db_default");
});
