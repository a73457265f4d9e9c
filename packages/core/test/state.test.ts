import { expect, test } from "vitest";
import { z } from "zod";
import { describeDoc } from "../src/dag/doc.ts";
import { approval, defineDag, defineSensor, each, jinja, stateKey } from "../src/index.ts";
import { runDag } from "../src/testing/index.ts";

const run = (build, options = {}, config = {}) =>
  runDag(defineDag({ id: "d", ...config }, build), options);
const inTask = (body, options?, taskOptions?) =>
  run((dag) => dag.task("a", {}, (_, ctx) => body(ctx), taskOptions), options);

test("state keeps a result's types, and a run reads what it began with", async () => {
  const value = { at: new Date(5), id: 2n ** 70n, seen: new Set(["a"]), none: null };
  const ended = await inTask(
    async ({ state }) => {
      await state.set("new", value);
      await state.set("old", 2);
      await state.set("gone", undefined);
      return [await state.get("new"), await state.get("old")];
    },
    { dagState: { old: 1, gone: 1, kept: 1 } },
  );
  expect(ended.outputs).toEqual([undefined, 1]);
  expect(ended.dagState).toEqual({ new: value, old: 2, kept: 1 });
});

test("only the last try's sets count, and only if the run succeeds", async () => {
  const setThenFail = async (ctx) => {
    await ctx.state.set(`try${ctx.tryNumber}`, true);
    if (ctx.tryNumber === 1) throw new Error("It broke.");
  };
  expect((await inTask(setThenFail, {}, { retries: 1 })).dagState).toEqual({ try2: true });
  const harmless = await inTask(setThenFail, {}, { mayFail: true });
  expect([harmless.state, harmless.dagState]).toEqual(["success", {}]);

  const failed = await run((dag) => {
    const set = dag.task("set", {}, (_, ctx) => ctx.state.set("n", 1));
    dag.task("load", { set }, () => Promise.reject(new Error("It broke.")));
  });
  expect(failed.dagState).toEqual({});
});

test("a set counts from an earlier poke, before a skip, and without an await", async () => {
  let pokes = 0;
  const sensor = defineSensor({
    name: "twice",
    async poke(_, ctx) {
      if (pokes++ === 0) await ctx.state.set("poked", 1);
      return { done: pokes > 1, value: 1 };
    },
  });
  const ended = await run((dag) => {
    dag.add("sensor", sensor, {});
    dag.task("skips", {}, async (_, ctx) => ctx.skip(String(await ctx.state.set("skipped", 1))));
    dag.task("hasty", {}, (_, ctx) => [1, 2, 3].forEach((n) => void ctx.state.set("hasty", n)));
  });
  expect(ended.dagState).toEqual({ poked: 1, skipped: 1, hasty: 3 });
});

test("the task furthest downstream wins a key, and a race for one fails", async () => {
  const setTo = ({ n }, ctx) => ctx.state.set("n", n);
  const chain = await run((dag) =>
    dag.chain(dag.task("z", { n: 1 }, setTo), dag.task("a", { n: 2 }, setTo)),
  );
  expect(chain.dagState).toEqual({ n: 2 });
  const mapped = (items) => run((dag) => void dag.task("a", { n: each(items) }, setTo));
  expect((await mapped([7, 7])).dagState).toEqual({ n: 7 });
  expect((await mapped([7, 8])).task("a").error?.message).toContain('"a[0]" and "a[1]"');
});

test.each([
  ["state/too-large", (state) => state.set("big", "x".repeat(2 ** 20))],
  [
    "state/too-large",
    (state) => Promise.all(Array.from({ length: 1001 }, (_, n) => state.set(`k${n}`, n))),
  ],
  ["value/not-storable", (state) => state.set("code", () => {})],
  ["state/invalid-key", (state) => state.get("a b")],
  ["state/invalid-key", (state) => state.set(undefined, 1)],
  ["state/invalid", (state) => state.set(stateKey("text", z.string()), 1)],
  ["state/invalid", (state) => state.get(stateKey("text", z.date()))],
])("a misuse fails the task at once with %s", async (code, misuse) => {
  const ended = await inTask(
    (ctx) => misuse(ctx.state),
    { dagState: { text: "a" } },
    { retries: 1 },
  );
  expect(ended.task("a")).toMatchObject({ tries: 1, error: { code } });
});

test("a typed key is a handle, and a callback may only read", async () => {
  const cursor = stateKey("cursor", z.coerce.date());
  const onSuccess = async (_, ctx) => {
    ctx.log.info(String((await ctx.state.get(cursor)).getTime()));
    await ctx.state.set(cursor, new Date());
  };
  const ended = await run(
    (dag) => dag.task("a", { cursor, n: stateKey("n").or(5) }, (inputs) => inputs),
    { dagState: { cursor: "1970-01-01T00:00:01Z" } },
    { onSuccess },
  );
  expect(ended.outputs).toEqual({ cursor: new Date(1000), n: 5 });
  expect(ended.logs).toEqual(["1000", expect.stringContaining("A callback cannot set")]);
});

test("the previous success is in ctx and in templates, in the DAG's zone", async () => {
  const text = jinja`{{ prev_data_interval_end_success or "never" }}`;
  const build = (dag) =>
    dag.task("a", { text }, async ({ text }, ctx) => [
      text,
      (await ctx.previousSuccess())?.dataIntervalStart,
    ]);
  const previousSuccess = { dataIntervalStart: "2024-05-01", dataIntervalEnd: "2024-05-02" };
  expect((await run(build)).outputs).toEqual(["never", undefined]);
  expect((await run(build, { previousSuccess }, { timezone: "Asia/Seoul" })).outputs).toEqual([
    "2024-05-02 00:00:00+09:00",
    new Date("2024-04-30T15:00Z"),
  ]);
});

const limit = approval(z.object({ limit: z.number(), until: z.coerce.date().optional() }));
const ask = (options, given?) =>
  run((dag) => dag.add("ask", limit, { question: "How many?", ...options }, { retries: 2 }), given);

test("an approval gives the schema's output, and a test's answers are checked first", async () => {
  const { outputs } = await ask({}, { answers: { ask: { limit: 5, until: "1970-01-02" } } });
  expect(outputs).toMatchObject({ answer: { limit: 5, until: new Date(86_400_000) }, by: "test" });
  await expect(ask({}, { answers: { ask: { limit: "5" } } })).rejects.toThrow(/limit: .*number/);
  await expect(ask({}, { answers: { ask: { limit: 5, untill: 1 } } })).rejects.toThrow('"until"?');
  await expect(ask({}, { reject: ["aks"] })).rejects.toThrow('no approval "aks"');
  const plain = (dag) => dag.add("ok", approval(), { question: "Go?" });
  await expect(run(plain, { answers: { ok: false } })).rejects.toThrow("takes no answer");
});

test.each([
  [{}, { reject: ["ask"] }, { state: "failed", error: { code: "approval/rejected" } }],
  [{ onReject: "skip" }, { reject: ["ask"] }, { state: "skipped" }],
  [
    { giveUpAfter: "2h" },
    {},
    { state: "failed", error: { message: "Nobody answered within 2h." } },
  ],
  [{ onGiveUp: "skip" }, {}, { state: "skipped" }],
  [{ onGiveUp: { answer: { limit: 0 } } }, {}, { state: "success" }],
  [{ onGiveUp: { answer: {} } }, {}, { error: { code: "approval/invalid-answer" } }],
])("an approval with %j and %j ends in one try as %j", async (options, given, end) => {
  expect((await ask(options, given)).task("ask")).toMatchObject({ ...end, tries: 1 });
});

test.each([
  [{ question: undefined }, "question is undefined"],
  [{ giveUpAftr: "1h" }, '"giveUpAfter"?'],
  [{ approvers: "ada" }, "a list of user names"],
])("the options %j are refused at load", (options, words) => {
  let text = "";
  try {
    void ask(options);
  } catch ({ message, remedy }) {
    text = `${message} ${remedy}`;
  }
  expect(text).toContain(words);
});

test.each([
  ["\n    # Title\n\n    - a\n      - b\n  ", "# Title\n\n- a\n  - b"],
  ["Title\n    goes on", "Title\ngoes on"],
  ["- a\n  - b\n", "- a\n  - b"],
  [" \n ", null],
])("the doc %j loses the indent of its file", (doc, expected) => {
  expect(describeDoc(doc)).toBe(expected);
});
