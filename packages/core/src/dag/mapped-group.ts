import { refusal } from "../errors.ts";
import { eachField } from "../refs/each.ts";
import { allItems, itemReaders, type Items } from "../refs/items.ts";
import { createRef, type Need, type Ref } from "../refs/ref.ts";
import { needsOf } from "../refs/resolve.ts";
import { checkObject } from "./check-settings.ts";
import type { TaskOptions } from "./config.ts";
import type { BuildState, TaskDefinition } from "./definition.ts";
import { idsIn } from "./edges.ts";

const GROUP_OPTIONS = ["after", "triggerRule"] as const;

/** These decide when the group's lists are read. All other options belong on its tasks. */
export type MappedGroupOptions = Pick<TaskOptions, (typeof GROUP_OPTIONS)[number]>;

type Inputs = Record<string, unknown>;

/** Checks a mapped group's arguments, and gives those of its inputs that are lists. */
export function listsOfGroup(
  state: BuildState,
  id: string,
  inputs: Inputs,
  options: object,
): Inputs {
  if (state.mappedGroup !== null) throw nestedMap(`Mapped group "${id}" lies`, state.mappedGroup);
  checkObject(inputs, `The inputs of mapped group "${id}"`);
  checkObject(options, `The options of mapped group "${id}"`);
  const other = Object.keys(options).find((name) => !GROUP_OPTIONS.some((own) => own === name));
  if (other !== undefined) {
    throw refusal(
      "dag/unknown-setting",
      `Mapped group "${id}" has no setting "${other}".`,
      `Its settings are ${GROUP_OPTIONS.join(" and ")}. Give any other to the tasks inside it.`,
    );
  }
  const lists = Object.entries(inputs).filter(([, value]) => eachField.read(value));
  if (lists.length > 0) return Object.fromEntries(lists);
  throw refusal(
    "dag/group-without-each",
    `Mapped group "${id}" has no \`each\` among its inputs.`,
    "Give it one, as in { file: each(files) }, or use dag.group.",
  );
}

export function nestedMap(subject: string, groupId: string): Error {
  return refusal(
    "dag/nested-map",
    `${subject} inside mapped group "${groupId}", and a map inside a map is not supported.`,
    "Loop inside one task, give the group a second `each`, or map over the group's result after it.",
  );
}

/** Replaces each `each` with a handle on the item. */
export function itemHandles(state: BuildState, groupId: string, inputs: Inputs): Inputs {
  const item = createRef({
    needs: [{ kind: "item", group: groupId, dag: state }],
    resolve: (scope) => scope.result(groupId) as Promise<Inputs>,
  });
  return Object.fromEntries(
    Object.entries(inputs).map(([name, value]) => [
      name,
      eachField.read(value) ? item.get(name) : value,
    ]),
  );
}

/** Outside its group, a handle from inside has the type of one item but no item to stand for. */
export function refuseItemHandles(
  state: BuildState,
  readerGroup: string | null,
  needs: readonly Need[],
  reader: string,
): void {
  for (const need of needs) {
    const [what, group] =
      need.kind === "item"
        ? ["the item", need.group]
        : need.kind === "task" && need.dag === state && !need.items
          ? [`task "${need.taskId}"`, state.tasks.get(need.taskId)?.mappedGroup]
          : [];
    if (!group || (group === readerGroup && (need.kind !== "item" || need.dag === state))) continue;
    throw refusal(
      "dag/item-outside-group",
      `${reader} uses ${what} of mapped group "${group}", from outside that group.`,
      "Return the handle from the group's function, and use the group's `result`, which is a list.",
    );
  }
}

/** The handle on what a mapped group's function returned, for all items. */
export function resultOfGroup(state: BuildState, id: string, value: unknown): unknown {
  if (value === undefined) return undefined;
  const needs = needsOf(value);
  refuseItemHandles(state, id, needs, `What mapped group "${id}" returns`);
  const hasItems = (taskId: string): boolean => state.tasks.get(taskId)?.mappedGroup === id;
  if (!needs.some((need) => need.kind === "task" && hasItems(need.taskId))) {
    throw refusal(
      "dag/group-result",
      `What mapped group "${id}" returns holds no handle of a task inside it.`,
      "Return such a handle, an object or list that holds some, or nothing.",
    );
  }
  const withAncestors = (taskIds: readonly string[]): string[] => {
    const found = new Set(taskIds);
    for (const taskId of found) {
      const parents = [...(state.tasks.get(taskId)?.upstream.keys() ?? [])].flatMap(idsIn);
      for (const parent of parents.filter(hasItems)) found.add(parent);
    }
    return [...found];
  };
  const source = { id, value, hasItems, withAncestors };
  return Object.assign(allItems(source), itemReaders(source));
}

/** The methods with which a task's handle reads its items. DAG files are not type-checked at load. */
export function readersOfTask(
  { id, lists }: Pick<TaskDefinition, "id" | "lists">,
  handle: Ref<unknown>,
): Items<unknown, unknown> {
  if (Object.keys(lists).length > 0) {
    const hasItems = (taskId: string): boolean => taskId === id;
    return itemReaders({ id, value: handle, hasItems, withAncestors: (taskIds) => taskIds });
  }
  const refuse = (): never => {
    throw refusal(
      "dag/not-a-map",
      `Task "${id}" has no \`each\`, so it has no items to read.`,
      "Use `.or(fallback)` for one value. For a task in a mapped group, read the group's `result`.",
    );
  };
  return { succeeded: refuse, outcomes: refuse };
}

/** The parents that a task reads only through `succeeded`, `outcomes` or a fallback. */
export function readsSucceeded({ needs }: TaskDefinition): string[] {
  const reads = needs.filter((need) => need.kind === "task");
  const forgiven = new Set(
    reads.flatMap((need) => (need.items === "succeeded" ? need.taskId : [])),
  );
  for (const need of reads) if (!need.optional) forgiven.delete(need.taskId);
  return [...forgiven];
}
