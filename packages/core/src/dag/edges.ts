import { refusal } from "../errors.ts";
import type { DagManifest, TaskManifest } from "../plan/manifest.ts";
import { captureSite, type BuildState, type Join, type TaskDefinition } from "./definition.ts";
import { type StepEnds, stepField } from "./step.ts";

/** A list of at least this many parents becomes a join, which their children share. */
const JOIN_PARENTS = 16;
/** A list of parents that fewer tasks share is written out for each of them in the manifest. */
const JOIN_CHILDREN = 4;

export function endsOf(buildState: BuildState, step: unknown): StepEnds {
  const ends = stepField.read(step);
  if (ends) return requireOwn(buildState, ends);
  throw refusal(
    "dag/not-a-step",
    `In DAG "${buildState.dagId}", something given to \`chain\` or \`after\` is not a step.`,
    "Pass what dag.task, dag.add, dag.group or a branch's `when` returned.",
  );
}

function requireOwn(buildState: BuildState, ends: StepEnds): StepEnds {
  if (ends.dag === buildState) return ends;
  throw refusal(
    "dag/foreign-handle",
    `DAG "${buildState.dagId}" uses task "${ends.last[0]}" of another DAG.`,
    "Link DAGs with an asset, `waitForTask` or `triggerDag`.",
  );
}

export function connect(
  buildState: BuildState,
  before: readonly StepEnds[],
  taskIds: readonly string[],
): void {
  if (before.length === 0) return;
  const site = captureSite();
  const lists = before.map((ends) => requireOwn(buildState, ends).last);
  // A large group keeps a join of its own, which every task that comes after it then shares.
  const few = lists.filter((list) => list.length < JOIN_PARENTS).flat();
  const parents = [few, ...lists.filter((list) => list.length >= JOIN_PARENTS)].flatMap(
    (list): readonly (string | Join)[] =>
      list.length < JOIN_PARENTS ? list : [joinOf(buildState, list)],
  );
  const gates = before.flatMap(({ last, label }) =>
    label === undefined ? [] : last.map((branch) => ({ branch, label })),
  );
  for (const task of taskIds.map((id) => buildState.tasks.get(id))) {
    for (const parent of parents) task?.upstream.set(parent, site);
    for (const gate of gates) task?.gates.push(gate);
  }
}

const joinsOfLists = new WeakMap<readonly string[], Join>();

function joinOf(buildState: BuildState, taskIds: readonly string[]): Join {
  let join = joinsOfLists.get(taskIds);
  if (!join) {
    const key = taskIds.join(" ");
    join = buildState.joins.get(key) ?? new Set(taskIds);
    buildState.joins.set(key, join);
    joinsOfLists.set(taskIds, join);
  }
  return join;
}

/** Edges meet a group at its roots and leaves, so the trigger rules inside see no extra parents. */
export function groupEnds(buildState: BuildState, members: readonly TaskDefinition[]): StepEnds {
  const ids = new Set(members.map((task) => task.id));
  // What follows a group waits for its work. After a teardown it would run though the work had failed.
  const work = members.filter((task) => task.options.role !== "teardown");
  const ending = work.length > 0 ? work : members;
  const leaves = new Set(ending.map((task) => task.id));
  const inside = new Set<string | Join>();
  const parentsOf = (tasks: readonly TaskDefinition[]) =>
    new Set(tasks.flatMap((task) => [...task.upstream.keys()]));
  for (const parent of parentsOf(ending)) for (const id of idsIn(parent)) leaves.delete(id);
  for (const parent of parentsOf(members))
    if (idsIn(parent).some((id) => ids.has(id))) inside.add(parent);
  const roots = members.filter((task) => ![...task.upstream.keys()].some((one) => inside.has(one)));
  return { dag: buildState, first: roots.map((task) => task.id), last: [...leaves] };
}

export function idsIn(parent: string | Join): string[] {
  return typeof parent === "string" ? [parent] : [...parent];
}

/** The edges as a manifest holds them: each task's `upstream` by its id, and the joins. */
export function describeEdges(tasks: ReadonlyMap<string, TaskDefinition>): {
  upstream: ReadonlyMap<string, TaskManifest["upstream"]>;
  joins: DagManifest["joins"];
} {
  const joinsByKey = new Map<string, Join>();
  const uses = new Map<Join, number>();
  const edges = [...tasks.values()].map(({ id, upstream }) => {
    let parents = [...upstream.keys()];
    // Edges that were made one by one may add up to the same list for many tasks.
    const single = parents.filter((parent) => typeof parent === "string");
    if (single.length >= JOIN_PARENTS) {
      const key = single.join(" ");
      if (!joinsByKey.has(key)) joinsByKey.set(key, new Set(single));
      parents = [joinsByKey.get(key) as Join, ...parents.filter((one) => typeof one !== "string")];
    }
    for (const parent of parents)
      if (typeof parent !== "string") uses.set(parent, (uses.get(parent) ?? 0) + 1);
    return { id, parents };
  });

  const shared = [...uses].flatMap(([join, count]) => (count < JOIN_CHILDREN ? [] : [join]));
  const numbers = new Map<string | Join, number>(shared.map((join, index) => [join, index]));
  const listed = (parents: readonly (string | Join)[]): (string | number)[] => [
    ...new Set(parents.flatMap<string | number>((parent) => numbers.get(parent) ?? idsIn(parent))),
  ];
  return {
    upstream: new Map(edges.map(({ id, parents }) => [id, listed(parents)])),
    joins: shared.map(idsIn),
  };
}
