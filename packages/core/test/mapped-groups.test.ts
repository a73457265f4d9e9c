import { describe, expect, test } from "vitest";
import { defineDag, defineOperator, defineSensor, each, jinja } from "../src/index.ts";
import { fail, load, run, skip, states, succeed } from "./run.ts";

const itemStates = (result, id) =>
  Array.from({ length: result.task(id).width }, (_, index) => result.task(id, index).state);

/** Fails for "bad" and skips for "odd". */
const parse = ({ name }, ctx) =>
  name === "bad" ? fail() : name === "odd" ? skip({}, ctx) : name.toUpperCase();

const twoSteps = (dag, names, options) =>
  dag.mapGroup(
    "g",
    { name: each(names) },
    (group, { name }) => {
      const text = group.task("parse", { name }, parse);
      return group.task("shout", { text }, ({ text }) => `${text}!`);
    },
    options,
  );

const echo = (dag, value, options) => dag.task("echo", { value }, ({ value }) => value, options);

describe("a mapped group", () => {
  test("gives the items' results in order, for a cross product too", async () => {
    const result = await run((dag) => {
      const mark = dag.task("mark", {}, () => "?");
      const sizes = dag.task("sizes", {}, () => [1, 2]);
      const inputs = { name: each(["a", "b"]), size: each(sizes), mark };
      const group = dag.mapGroup("g", inputs, (group, { name, size, mark }) => {
        const text = group.task("repeat", { name, size }, ({ name, size }) => name.repeat(size));
        const inner = group.group("inner", (inner) =>
          inner.task("end", { text, mark }, (all, ctx) => `${all.text}${all.mark}${ctx.mapIndex}`),
        );
        return { name, length: text.get("length"), text: inner.result };
      });
      return echo(dag, group.result);
    });
    expect(result.outputs).toEqual([
      { name: "a", length: 1, text: "a?0" },
      { name: "a", length: 2, text: "aa?1" },
      { name: "b", length: 1, text: "b?2" },
      { name: "b", length: 2, text: "bb?3" },
    ]);
  });

  test("stops only the chain of an item that fails or is skipped", async () => {
    const result = await run((dag) => void echo(dag, twoSteps(dag, ["a", "bad", "odd"]).result));
    expect(itemStates(result, "g.shout")).toEqual(["success", "upstream_failed", "skipped"]);
    expect([result.state, ...states(result, "g", "g.parse", "g.shout", "echo")]).toEqual([
      "failed",
      "success",
      "failed",
      "upstream_failed",
      "upstream_failed",
    ]);
  });

  test("leaves skipped items out of its result, and has none if one failed", async () => {
    const read = (names) =>
      run((dag) => echo(dag, twoSteps(dag, names).result.or("none"), { triggerRule: "all_done" }));
    expect((await read(["a", "odd", "b"])).outputs).toEqual(["A!", "B!"]);
    expect((await read(["a", "bad"])).outputs).toBe("none");
    expect((await read(["odd"])).outputs).toBe("none");
  });

  test("applies branches, trigger rules, sensors, operators and templates to each item", async () => {
    const pokes = [];
    const sensor = defineSensor({
      name: "nth",
      poke: async ({ n }) => ({
        done: pokes.push(n) && pokes.filter((one) => one === n).length >= n,
        value: n,
      }),
    });
    const say = defineOperator({ name: "say", run: ({ text }) => text });
    const result = await run(
      (dag) =>
        dag.mapGroup("g", { n: each([1, 2, 3]) }, (group, item) => {
          const n = group.add("wait", sensor, { n: item.n });
          const way = group.branch("way", { n }, ({ n }) =>
            n === 3 ? fail() : n === 1 ? "one" : "more",
          );
          const one = group.add(
            "one",
            say,
            { text: jinja`just ${n}` },
            { after: [way.when("one")] },
          );
          const text = jinja`all {{ ti.xcom_pull("g.wait") }}`;
          const more = group.add("more", say, { text }, { after: [way.when("more")] });
          group.task("alert", {}, succeed, { after: [one, more], triggerRule: "one_failed" });
          const said = one.or(more).or("nothing");
          return group.task("join", { said }, ({ said }) => said, { triggerRule: "all_done" });
        }).result,
    );
    expect(result.outputs).toEqual(["just 1", "all 2", "nothing"]);
    expect(itemStates(result, "g.alert")).toEqual(["skipped", "skipped", "success"]);
    expect(pokes).toHaveLength(6);
  });

  test("succeeds with [] on an empty list, whatever its branches and rules", async () => {
    const result = await run((dag) => {
      const group = dag.mapGroup("g", { n: each([]) }, (group) => {
        const way = group.branch("way", {}, () => "yes");
        return group.task("on", {}, succeed, {
          after: [way.when("yes")],
          triggerRule: "one_failed",
        });
      });
      return echo(dag, group.result);
    });
    expect([result.state, result.outputs]).toEqual(["success", []]);
  });

  test.each([[[]], [[1]]])(
    "over %j does not hide the failure of a task outside it",
    async (list) => {
      const result = await run((dag) => {
        const token = dag.task("token", {}, fail);
        const group = dag.mapGroup("g", { n: each(list) }, (group) =>
          group.task("b", { a: group.task("a", { token }, succeed) }, succeed),
        );
        echo(dag, group.result);
      });
      expect(states(result, "g.a", "g.b", "echo")).toEqual(Array(3).fill("upstream_failed"));
    },
  );

  test.each([
    [fail, "upstream_failed"],
    [skip, "skipped"],
    [() => 7, "upstream_failed"],
  ])("without a list runs none of its tasks, whatever their rules", async (list, state) => {
    const result = await run((dag) => {
      dag.mapGroup("g", { n: each(dag.task("list", {}, list)) }, (group) => {
        const always = { triggerRule: "always" };
        group.chain(group.task("a", {}, succeed, always), group.task("b", {}, succeed, always));
      });
    });
    expect(states(result, "g.a", "g.b")).toEqual([state, state]);
  });

  test("takes its place in a chain, and feeds another group", async () => {
    const order = [];
    const note = (_, ctx) => void order.push(ctx.taskId);
    const result = await run((dag) => {
      const first = dag.mapGroup("first", { n: each([1, 2]) }, (group, { n }) =>
        group.task("a", { n }, ({ n }, ctx) => note({}, ctx) ?? n * 2),
      );
      const second = dag.mapGroup("second", { n: each(first.result) }, (group, { n }) =>
        group.task("a", { n, all: first.result }, ({ n, all }) => `${n} of ${all.join()}`),
      );
      dag.chain(dag.task("start", {}, note), first, dag.task("end", {}, note));
      return second.result;
    });
    expect(order).toEqual(["start", "first.a", "first.a", "end"]);
    expect(result.outputs).toEqual(["2 of 2,4", "4 of 2,4"]);
  });

  test("fails before it makes more instances than the limit", async () => {
    const result = await run((dag) => {
      dag.mapGroup("g", { n: each(Array(1001).fill(0)) }, (group) => {
        for (let count = 0; count < 1000; count++) group.task(`t${count}`, {}, succeed);
      });
    });
    expect(result.task("g").error.message).toContain("1001 items through 1000 tasks");
  });

  const inGroup = (build) => (dag) =>
    void dag.mapGroup("g", { n: each([1]) }, (group, item) => build(group, item, dag));
  const leaking = (use) => (dag) => {
    let inside;
    dag.mapGroup("g", { n: each([1]) }, (group, { n }) => {
      inside = { group, n, a: group.task("a", {}, succeed) };
    });
    return use(dag, inside);
  };
  test.each([
    ["dag/nested-map", inGroup((group) => group.task("a", { m: each([1]) }, succeed))],
    ["dag/nested-map", inGroup((group) => group.mapGroup("h", { m: each([1]) }, succeed))],
    [
      "dag/nested-map",
      inGroup((group) => group.group("h", (h) => h.task("a", { m: each([1]) }, succeed))),
    ],
    ["dag/wrong-builder", inGroup((_group, _item, dag) => dag.task("a", {}, succeed))],
    ["dag/wrong-builder", leaking((_, { group }) => group.task("late", {}, succeed))],
    ["dag/item-outside-group", leaking((dag, { a }) => echo(dag, a.or(0)))],
    ["dag/item-outside-group", leaking((dag, { n }) => echo(dag, n))],
    ["dag/item-outside-group", leaking((_, { a }) => ({ a }))],
    ["dag/group-result", inGroup((_, { n }) => n)],
    ["dag/group-without-each", (dag) => dag.mapGroup("g", { n: [1] }, succeed)],
    ["dag/unknown-setting", (dag) => twoSteps(dag, [], { concurrency: 2 })],
    ["dag/async-build", inGroup(async () => {})],
    ["dag/not-a-map", inGroup((group) => group.task("a", {}, succeed).succeeded())],
    ["dag/duplicate-task", (dag) => [twoSteps(dag, []), dag.task("g", {}, succeed)]],
  ])("is refused at load with %s", (code, build) => {
    expect(() => defineDag({ id: "d" }, build)).toThrow(expect.objectContaining({ code }));
  });

  test("cannot be stubbed as a whole", async () => {
    await expect(run((dag) => void twoSteps(dag, ["a"]), { stubs: { g: [] } })).rejects.toThrow(
      /mapped group/,
    );
  });
});

describe("the items that succeeded", () => {
  const map = (dag, names, options) => dag.task("parse", { name: each(names) }, parse, options);

  test("are read once all have ended, and the run is green", async () => {
    const result = await run((dag) => echo(dag, map(dag, ["a", "bad", "odd", "b"]).succeeded()));
    expect([result.state, result.outputs]).toEqual(["success", ["A", "B"]]);
  });

  test("are told apart from those that failed or were skipped", async () => {
    const result = await run((dag) =>
      echo(dag, twoSteps(dag, ["a", "bad", "odd"]).result.outcomes()),
    );
    expect([result.state, result.outputs]).toEqual([
      "success",
      {
        succeeded: [{ index: 0, input: { name: "a" }, value: "A!" }],
        failed: [{ index: 1, input: { name: "bad" }, taskId: "g.parse", error: "boom" }],
        skipped: [{ index: 2, input: { name: "odd" } }],
      },
    ]);
  });

  test.each([
    [
      "the map says mayFail: false",
      (dag) => echo(dag, map(dag, ["a", "bad"], { mayFail: false }).succeeded()),
    ],
    ["all items failed", (dag) => echo(dag, map(dag, ["bad", "odd"]).succeeded())],
    [
      "the list is no list",
      (dag) =>
        echo(
          dag,
          map(
            dag,
            dag.task("list", {}, () => 7),
          ).succeeded(),
        ),
    ],
    [
      "the list's task failed",
      (dag) => echo(dag, map(dag, dag.task("list", {}, fail)).succeeded()),
    ],
    [
      "the group's list is no list",
      (dag) =>
        echo(
          dag,
          twoSteps(
            dag,
            dag.task("list", {}, () => 7),
          ).result.succeeded(),
        ),
    ],
    [
      "another task needs all items",
      (dag) => {
        const parsed = map(dag, ["a", "bad"]);
        echo(dag, parsed.succeeded());
        dag.task("strict", { parsed }, succeed);
      },
    ],
    [
      "a task in the group hides the failure from the reader",
      (dag) => {
        const group = dag.mapGroup("g", { name: each(["a", "bad"]) }, (group, { name }) => {
          const after = [group.task("parse", { name }, parse)];
          return group.task("tidy", {}, () => "tidied", { after, triggerRule: "all_done" });
        });
        echo(dag, group.result.succeeded());
      },
    ],
    [
      "a task fails after the one that is read",
      (dag) => {
        const group = dag.mapGroup("g", { name: each(["a"]) }, (group, { name }) => {
          const text = group.task("parse", { name }, parse);
          group.task("upload", { text }, fail);
          return text;
        });
        echo(dag, group.result.succeeded());
      },
    ],
  ])("do not make the run green when %s", async (_, build) => {
    expect((await run((dag) => void build(dag))).state).toBe("failed");
  });

  test("forgive an item whose failure also sends an alert", async () => {
    const result = await run((dag) => {
      const group = dag.mapGroup("g", { name: each(["a", "bad"]) }, (group, { name }) => {
        const text = group.task("parse", { name }, parse);
        group.task("alert", {}, succeed, { after: [text], triggerRule: "one_failed" });
        return text;
      });
      return echo(dag, group.result.succeeded());
    });
    expect([result.state, result.outputs]).toEqual(["success", ["A"]]);
  });

  test("do not excuse the reader's other parents", async () => {
    const result = await run((dag) => {
      echo(dag, map(dag, ["a", "bad"]).succeeded(), { after: [dag.task("prepare", {}, fail)] });
    });
    expect(states(result, "echo")).toEqual(["upstream_failed"]);
  });

  test("come from a stub, and are [] for an empty list", async () => {
    const build = (dag) => echo(dag, map(dag, []).succeeded());
    expect((await run(build)).outputs).toEqual([]);
    expect((await run(build, { stubs: { parse: [["x"], ["y"]] } })).outputs).toEqual([
      ["x"],
      ["y"],
    ]);
  });

  test("are named in the manifest unless the task also needs them all", async () => {
    const { tasks } = await load((dag) => {
      const parsed = map(dag, []);
      echo(dag, parsed.succeeded());
      dag.task("both", { some: parsed.succeeded(), parsed }, succeed);
    });
    expect(tasks.map((task) => task.readsSucceeded)).toEqual([[], ["parse"], []]);
  });
});
