import { expect, test } from "vitest";
import { gridRows } from "./groups.ts";

const tasks = [
  ["a.one", "a"],
  ["plain.dotted", null],
  ["a.b.two", "a.b"],
].map(([task_id, group]) => ({ task_id, group, is_mapped: false }));

const outline = (folded) =>
  gridRows(tasks, folded).map(
    ({ depth, name, members }) => `${" ".repeat(depth)}${name} ${members.join()}`,
  );

test("a group's tasks stand together under it, and a folded group stands for them all", () => {
  expect(outline([])).toEqual(["a 0,2", " one 0", " b 2", "  two 2", "plain.dotted 1"]);
  expect(outline(["a"])).toEqual(["a 0,2", "plain.dotted 1"]);
});
