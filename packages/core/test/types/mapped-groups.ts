// Compiled and never run. Every refused line has an accepted twin, so it fails for its own reason.
import { expectTypeOf } from "vitest";
import { bash, defineDag, each, type Outcomes, type Ref, sh, type Task } from "../../src/index.ts";

defineDag({ id: "groups" }, (dag) => {
  const files = dag.task("list", {}, () => [{ name: "a.csv", size: 1 }]);
  const token = dag.task("token", {}, () => "secret");

  const group = dag.mapGroup("load", { file: each(files), token }, (group, inputs) => {
    expectTypeOf(inputs.file).toEqualTypeOf<Ref<{ name: string; size: number }>>();
    expectTypeOf(inputs.token).toEqualTypeOf<Task<string>>();
    const rows = group.task("parse", { name: inputs.file.get("name") }, ({ name }) => [name]);
    expectTypeOf(rows).toEqualTypeOf<Task<string[]>>();
    // @ts-expect-error: the item has no such field
    inputs.file.get("nome");
    group.add("show", bash, { command: sh`echo ${inputs.file.get("name")}` });
    // @ts-expect-error: inside the group a task has one value, and no items
    rows.succeeded();
    return { file: inputs.file.get("name"), count: rows.get("length") };
  });
  type Loaded = { file: string; count: number };
  type Input = { file: { name: string; size: number } };
  dag.task("after", { all: group.result, good: group.result.succeeded() }, ({ all, good }) => {
    expectTypeOf(all).toEqualTypeOf<Loaded[]>();
    expectTypeOf(good).toEqualTypeOf<Loaded[]>();
  });
  expectTypeOf(group.result.outcomes()).toEqualTypeOf<Ref<Outcomes<Loaded, Input>>>();
  dag.chain(token, group, files);

  const quiet = dag.mapGroup("quiet", { n: each([1]) }, () => {}, { triggerRule: "all_done" });
  expectTypeOf(quiet.result).toEqualTypeOf<undefined>();
  // @ts-expect-error: a mapped group needs a list
  dag.mapGroup("no-list", { n: [1] }, () => {});
  // @ts-expect-error: retries belong on the tasks inside
  dag.mapGroup("retried", { n: each([1]) }, () => {}, { retries: 1 });

  const sizes = dag.task("size", { file: each(files), token }, ({ file }) => file.size);
  expectTypeOf(sizes.succeeded()).toEqualTypeOf<Ref<number[]>>();
  expectTypeOf(sizes.outcomes()).toEqualTypeOf<Ref<Outcomes<number, Input>>>();
  dag.add("echo", bash, { command: sh`pwd`, cwd: each(["."]) }).succeeded();
  // @ts-expect-error: only a map has items
  files.succeeded();
});
