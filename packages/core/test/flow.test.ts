import { describe, expect, test } from "vitest";
import { limits, triggerRules } from "../src/engine.ts";
import { each } from "../src/index.ts";
import { fail, load, run, skip, states, succeed } from "./run.ts";

describe("trigger rules", () => {
  const parents = [
    [succeed, succeed],
    [succeed, fail],
    [succeed, skip],
    [fail, fail],
    [skip, skip],
  ];
  const [ran, skipped, blocked] = ["success", "skipped", "upstream_failed"];
  const expected = {
    all_success: [ran, blocked, skipped, blocked, skipped],
    all_done: [ran, ran, ran, ran, ran],
    all_done_setup_success: [ran, ran, ran, ran, ran],
    all_failed: [skipped, skipped, skipped, ran, skipped],
    all_skipped: [skipped, skipped, skipped, skipped, ran],
    all_done_min_one_success: [ran, ran, skipped, blocked, skipped],
    one_success: [ran, ran, ran, blocked, skipped],
    one_failed: [skipped, ran, skipped, ran, skipped],
    one_done: [ran, ran, ran, ran, skipped],
    none_failed: [ran, blocked, ran, blocked, ran],
    none_failed_min_one_success: [ran, blocked, ran, blocked, skipped],
    none_skipped: [ran, ran, skipped, ran, skipped],
    always: [ran, ran, ran, ran, ran],
  };

  test.each(triggerRules)("%s", async (triggerRule) => {
    const result = await run((dag) => {
      for (const [pair, bodies] of parents.entries()) {
        const after = bodies.map((body, index) => dag.task(`p${pair}_${index}`, {}, body));
        dag.task(`child${pair}`, {}, succeed, { after, triggerRule });
      }
    });
    expect(states(result, ...parents.map((_, pair) => `child${pair}`))).toEqual(
      expected[triggerRule],
    );
  });
});

test("a skip is no failure, is not retried and passes down", async () => {
  const result = await run((dag) =>
    dag.chain(dag.task("a", {}, skip, { retries: 2 }), dag.task("b", {}, succeed)),
  );
  expect(result.state).toBe("success");
  expect([result.task("a"), result.task("b")]).toMatchObject([
    { state: "skipped", tries: 1 },
    { state: "skipped", tries: 0 },
  ]);
});

describe("each", () => {
  test("gives results in item order, though an instance was retried", async () => {
    const result = await run((dag) => {
      const items = dag.task("items", {}, () => [1n, 2n, 3n]);
      const double = ({ n, by }, ctx) =>
        n === 1n && ctx.tryNumber === 1 ? fail() : [ctx.mapIndex, n * by];
      return dag.task("m", { n: each(items), by: 2n }, double, { retries: 1 });
    });
    expect(result.outputs).toEqual([
      [0, 2n],
      [1, 4n],
      [2, 6n],
    ]);
    expect([0, 1, 2].map((index) => result.task("m", index).tries)).toEqual([2, 1, 1]);
  });

  test("crosses several lists, which may hold handles", async () => {
    const result = await run((dag) => {
      const letters = each(["a", dag.task("b", {}, () => "b")]);
      return dag.task("m", { letter: letters, n: each([1, 2]) }, ({ letter, n }) => letter + n);
    });
    expect(result.outputs).toEqual(["a1", "a2", "b1", "b2"]);
  });

  test("leaves skipped items out of the result", async () => {
    const result = await run((dag) => {
      const odd = dag.task("odd", { n: each([1, 2, 3]) }, ({ n }, ctx) =>
        n % 2 ? n : ctx.skip("even"),
      );
      const none = dag.task("none", { n: each([1]) }, skip);
      dag.task("strict", { odd }, succeed);
      return dag.task("sum", { odd, none: none.or("none") }, (got) => got, {
        triggerRule: "none_failed",
      });
    });
    expect(result.outputs).toEqual({ odd: [1, 3], none: "none" });
    expect(states(result, "odd", "none", "strict")).toEqual(["success", "skipped", "skipped"]);
  });

  test("runs every item though one fails, and gives no partial list", async () => {
    const result = await run((dag) => {
      const m = dag.task("m", { n: each([1, 2]) }, ({ n }) => (n === 1 ? fail() : n));
      return dag.task("after", { m: m.or("missing") }, ({ m }) => m, { triggerRule: "all_done" });
    });
    expect(result.outputs).toBe("missing");
    expect(result.task("m")).toMatchObject({
      state: "failed",
      width: 2,
      error: { message: "boom" },
    });
    expect(result.task("m", 1).state).toBe("success");
  });

  test("over nothing, twice in a row, starts no instance and leaves nothing waiting", async () => {
    for (let round = 0; round < 50; round++) {
      const result = await run((dag) => {
        const first = dag.task("first", { n: each(dag.task("list", {}, () => [])) }, fail);
        const second = dag.task("second", { n: each(first) }, fail);
        return dag.task("sum", { second }, ({ second }) => second);
      });
      expect([result.state, result.outputs]).toEqual(["success", []]);
      expect(result.task("second")).toMatchObject({ state: "success", width: 0 });
    }
  });

  test("whose list fails once is expanded on the retry, and its instances start at try 1", async () => {
    let calls = 0;
    const result = await run((dag) => {
      const list = dag.params.pipe(() => (calls++ === 0 ? fail() : ["a"]));
      return dag.task("m", { item: each(list) }, (_, ctx) => ctx.tryNumber, { retries: 1 });
    });
    expect(result.outputs).toEqual([1]);
    expect(result.task("m").error).toBeUndefined();
  });

  const wide = Array.from({ length: 400 }, (_, index) => index);
  test.each([
    ["map/not-a-list", { a: each("abc") }],
    ["map/too-wide", { a: each(wide), b: each(wide) }],
    ["map/too-large", { a: each(wide), b: each(["x".repeat(limits.mapItemsBytes / 64)]) }],
    ["value/not-storable", { a: each([succeed]) }],
  ])("is refused with %s", async (code, inputs) => {
    const result = await run((dag) => dag.task("m", inputs, succeed, { retries: 1 }));
    expect(result.task("m")).toMatchObject({ state: "failed", tries: 1, error: { code } });
  });

  test("hands its concurrency limit to the scheduler", async () => {
    const { tasks } = await load((dag) =>
      dag.task("m", { n: each([1]) }, succeed, { concurrency: 3 }),
    );
    expect(tasks).toMatchObject([{ mapped: true, concurrency: 3 }]);
  });
});

describe("a branch", () => {
  const branching = (choice, labels, options = {}) =>
    run((dag) => {
      const pick = dag.branch("pick", {}, async () => choice);
      const paths = labels.map((label) =>
        dag.task(label, {}, succeed, { after: [pick.when(label)], ...options }),
      );
      dag.task("join", {}, succeed, { after: paths, triggerRule: "none_failed_min_one_success" });
      dag.task("ungated", { pick }, succeed);
      return pick;
    });

  test.each([
    ["a", ["success", "skipped", "success"]],
    [
      ["a", "b"],
      ["success", "success", "success"],
    ],
    [[], ["skipped", "skipped", "skipped"]],
  ])("follows %j", async (choice, expected) => {
    const result = await branching(choice, ["a", "b"]);
    expect(states(result, "a", "b", "join", "ungated")).toEqual([...expected, "success"]);
    expect(result.outputs).toEqual(choice);
  });

  test("outranks the trigger rule", async () => {
    expect(states(await branching("a", ["a", "b"], { triggerRule: "always" }), "a", "b")).toEqual([
      "success",
      "skipped",
    ]);
  });

  test("with one `when` is a gate, which any other label closes", async () => {
    expect(states(await branching("no", ["yes"]), "pick", "yes")).toEqual(["success", "skipped"]);
  });

  test("with several fails on a label that has none", async () => {
    const result = await branching("smal", ["big", "small"]);
    expect(result.task("pick").error.message).toContain('Did you mean "small"?');
    expect(states(result, "pick", "big")).toEqual(["failed", "upstream_failed"]);
  });

  test.each([true, undefined, null, 1])("fails on %j, even as a gate", async (choice) => {
    expect((await branching(choice, ["yes"])).task("pick").error.code).toBe("branch/unknown-label");
  });

  test("can be stubbed with a label", async () => {
    const result = await run(
      (dag) => {
        const pick = dag.branch("pick", {}, fail);
        for (const label of ["a", "b"]) dag.chain(pick.when(label), dag.task(label, {}, succeed));
      },
      { stubs: { pick: "b" } },
    );
    expect(states(result, "a", "b")).toEqual(["skipped", "success"]);
  });
});

describe("a group", () => {
  test("prefixes ids, and connects at its roots and leaves", async () => {
    const { tasks } = await load((dag) => {
      const outer = dag.group("g", (group) => {
        const root = group.task("root", {}, succeed);
        group.group("inner", (inner) => inner.task("leaf", { root }, succeed));
        group.task("alone", {}, succeed);
      });
      dag.chain(
        dag.task("before", {}, succeed),
        dag.group("empty", succeed),
        outer,
        dag.task("after", {}, succeed),
      );
    });
    expect(
      Object.fromEntries(tasks.map(({ id, group, upstream }) => [id, [group, upstream]])),
    ).toEqual({
      before: [null, []],
      "g.root": ["g", ["before"]],
      "g.inner.leaf": ["g.inner", ["g.root"]],
      "g.alone": ["g", ["before"]],
      after: [null, ["g.inner.leaf", "g.alone"]],
    });
  });

  test.each([
    ["yes", 2],
    ["no", 0],
  ])("behind a gate that says %s gives %i", async (label, count) => {
    const result = await run((dag) => {
      const group = dag.group("g", (g) =>
        g.task("b", { a: g.task("a", {}, () => 1) }, ({ a }) => a + 1),
      );
      dag.chain(dag.branch("gate", {}, () => label).when("yes"), group);
      return dag.task("n", { n: group.result.or(0) }, ({ n }) => n, { triggerRule: "none_failed" });
    });
    expect(result.outputs).toBe(count);
  });
});
