import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "../src/engine.ts";
import { defineDag, defineOperator, variable } from "../src/index.ts";
import { runDag } from "../src/testing/index.ts";
import { run, states } from "./run.ts";
import { temporaryFolder } from "./temporary-folder.ts";

test("a handle makes an edge, and carries its value with the types intact", async () => {
  const row = {
    at: new Date("2024-03-04T05:06:07.089Z"),
    id: 2n ** 70n,
    price: "12345678901234567890.10",
    byDay: new Map([[new Date(0), new Set([1n])]]),
    bytes: Buffer.from([0, 255]),
    raw: new Uint8Array([1]),
    nothing: undefined,
    odd: [Number.NaN, -0, Infinity, null],
  };
  let received;
  const result = await run((dag) => {
    const extract = dag.task("extract", {}, async () => row);
    dag.task("load", { extract }, ({ extract }) => void (received = extract));
  });
  expect(result.state).toBe("success");
  expect(received).toStrictEqual(row);
  expect(received).not.toBe(row);
});

test("a value that cannot be stored fails the task that made it, by field and with no retry", async () => {
  class Money {}
  const result = await run((dag) => {
    const made = dag.task("make", {}, () => ({ rows: [{ price: new Money() }] }), { retries: 3 });
    dag.task("use", { made }, () => {});
  });
  expect(result.task("make")).toMatchObject({
    state: "failed",
    tries: 1,
    error: { message: expect.stringContaining("rows[0].price is an instance of Money") },
  });
  expect(result.task("use").state).toBe("upstream_failed");
});

test("a result over the limit fails with advice", async () => {
  const result = await run((dag) => dag.task("big", {}, () => "x".repeat(limits.resultBytes)));
  expect(result.task("big").error).toMatchObject({
    message: 'The result of task "big" takes 8.1 MiB, over the result size limit of 8 MiB.',
    remedy: expect.stringContaining("ctx.file"),
  });
});

test("handles resolve at any depth, through get and pipe", async () => {
  const result = await run(
    (dag) => {
      const user = dag.task("user", {}, () => ({ name: "Mina", tags: ["a", "b"] }));
      const deep = { list: [user.get("tags").get(1), { name: user.get("name") }], plain: 1 };
      const loud = variable("city").pipe(async (city) => city.toUpperCase());
      return dag.task("use", { deep, loud, ds: dag.run.get("ds") }, (inputs) => inputs);
    },
    { variables: { city: "Seoul" }, dataIntervalStart: "2024-03-04" },
  );
  expect(result.outputs).toEqual({
    deep: { list: ["b", { name: "Mina" }], plain: 1 },
    loud: "SEOUL",
    ds: "2024-03-04",
  });
});

test("`or` covers what is missing, and keeps zero, false and empty text", async () => {
  const result = await run((dag) => {
    const task = (id, body) => dag.task(id, {}, body);
    const values = task("values", () => ({ zero: 0, no: false, empty: "", nil: null }));
    const skipped = task("skipped", (_, ctx) => ctx.skip("no"));
    const failed = task("failed", () => Promise.reject(new Error("no")));
    const inputs = {
      kept: ["zero", "no", "empty"].map((key) => values.get(key).or("x")),
      covered: [
        values.get("nil"),
        values.get("nil").get("deep"),
        skipped,
        failed,
        variable("v"),
      ].map((one) => one.or("x")),
      byHandle: skipped.or(values.get("zero")),
    };
    return dag.task("use", inputs, (got) => got, { triggerRule: "all_done" });
  });
  expect(result.outputs).toEqual({
    kept: [0, false, ""],
    covered: ["x", "x", "x", "x", "x"],
    byHandle: 0,
  });
});

test("`or` does not hide an error in a pipe", async () => {
  const result = await run(
    (dag) => dag.task("use", { n: variable("v").pipe(JSON.parse).or(1) }, () => {}),
    { variables: { v: "{" } },
  );
  expect(result.task("use").error.message).toContain("SyntaxError");
});

test("reading a missing value fails with a remedy", async () => {
  const result = await run((dag) => {
    const skipped = dag.task("skipped", {}, (_, ctx) => ctx.skip("no"));
    dag.task("a", { skipped }, () => {}, { triggerRule: "none_failed" });
    dag.task("b", { v: variable("constructor") }, () => {});
  });
  expect(result.task("a").error).toMatchObject({
    message: 'Task "skipped" has no value: it was skipped.',
    remedy: expect.stringContaining(".or("),
  });
  expect(result.task("b").error.remedy).toContain("millrace variables set constructor");
});

test("changing an input in place reaches no other task and no later run", async () => {
  const dag = defineDag({ id: "d" }, (dag) => {
    const made = dag.task("make", {}, () => [0]);
    const inputs = { made, literal: { list: [0] }, fallback: variable("v").or([0]) };
    const grow = ({ made, literal, fallback }) =>
      [made, literal.list, fallback].map((list) => list.push(1));
    return { a: dag.task("a", inputs, grow), b: dag.task("b", inputs, grow) };
  });
  for (const _ of [1, 2])
    expect((await runDag(dag)).outputs).toEqual({ a: [2, 2, 2], b: [2, 2, 2] });
});

test("a literal input keeps its odd keys, its cycles and its instances", async () => {
  const odd = JSON.parse('{"__proto__": {"admin": true}}');
  const loop = { handle: variable("v").or(1) };
  loop.self = loop;
  const given = { odd, loop, bare: Object.create(null), url: new URL("https://example.test") };
  let got;
  await run((dag) => dag.task("use", given, (inputs) => void (got = inputs)));
  expect(JSON.stringify(got.odd)).toBe(JSON.stringify(odd));
  expect(got.odd.admin).toBeUndefined();
  expect(got.loop.self.self.handle).toBe(1);
  expect(got.bare.constructor).toBeUndefined();
  expect(got.url).toBe(given.url);
});

test("a handle that a task body closes over is called out", async () => {
  const result = await run((dag) => {
    const count = dag.task("count", {}, () => 1);
    dag.task("adds", {}, () => count + 1);
    dag.task("returns", {}, () => ({ count }));
  });
  expect(result.task("adds").error.code).toBe("dag/handle-as-value");
  expect(result.task("returns").error.message).toContain("the field count is a handle");
});

test("an operator gets plain values, and its result is a handle", async () => {
  const repeat = defineOperator({
    name: "repeat",
    run: async ({ text, times }, ctx) => `${ctx.taskId}: ${text.repeat(times)}`,
  });
  const result = await run((dag) =>
    dag.add("twice", repeat, { text: "ab", times: dag.task("n", {}, () => 2) }),
  );
  expect(result.outputs).toBe("twice: abab");
});

test("chain orders tasks whatever their declaration, and steps over an empty list", async () => {
  const order = [];
  const result = await run((dag) => {
    const [last, b, a, first] = ["last", "b", "a", "first"].map((id) =>
      dag.task(id, {}, () => void order.push(id)),
    );
    dag.chain(first, [], [a, b], last);
    dag.task("after", {}, () => void order.push("after"), { after: [last] });
  });
  expect(order.join(" ")).toMatch(/^first (a b|b a) last after$/);
  expect(states(result, "after")).toEqual(["success"]);
});

test("each try has its own file, which later tasks can read", async () => {
  const filesDir = temporaryFolder();
  const result = await run(
    (dag) => {
      const write = (_, ctx) => {
        const path = ctx.file("part/rows.txt");
        writeFileSync(path, `try ${ctx.tryNumber}`, { flag: "wx" });
        if (ctx.tryNumber === 1) throw new Error("again");
        return path;
      };
      const path = dag.task("write", {}, write, { retries: 1 });
      dag.task("outside", {}, (_, ctx) => ctx.file("../../other/x"));
      return dag.task("read", { path }, ({ path }) => readFileSync(path, "utf8"));
    },
    { filesDir },
  );
  expect(result.outputs).toBe("try 2");
  expect(result.task("outside").error.code).toBe("task/invalid-file-name");
  expect(existsSync(join(filesDir, "other"))).toBe(false);
});

test("a files folder that cannot be made is named", async () => {
  const filesDir = import.meta.filename;
  const result = await run((dag) => dag.task("t", {}, (_, ctx) => ctx.file("x")), { filesDir });
  expect(result.task("t").error).toMatchObject({
    code: "task/files-unwritable",
    message: expect.stringContaining(filesDir),
  });
});

test("the context tells the interval in the DAG's time zone", async () => {
  const result = await run(
    (dag) =>
      dag.task("t", {}, (_, ctx) => {
        ctx.log.info("100%s sure", { n: 1n });
        return [
          ctx.ds,
          ctx.dataIntervalStart,
          ctx.dataIntervalEnd,
          ctx.format(ctx.dataIntervalEnd, "%d %H:%M"),
        ];
      }),
    { dataIntervalStart: "2024-03-04T12:00" },
    { schedule: "@daily", timezone: "Asia/Seoul" },
  );
  expect(result.outputs).toEqual([
    "2024-03-04",
    new Date("2024-03-03T15:00Z"),
    new Date("2024-03-04T15:00Z"),
    "05 00:00",
  ]);
  expect(result.task("t").logs).toEqual(["100%s sure { n: 1n }"]);
});
