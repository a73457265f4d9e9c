import { refusal } from "../errors.ts";
import { captureSite, type Draft, type TaskDefinition } from "./definition.ts";
import { type StepEnds, stepField } from "./step.ts";

export function endsOf(draft: Draft, step: unknown): StepEnds {
  const ends = stepField.read(step);
  if (ends) return requireOwn(draft, ends);
  throw refusal(
    "dag/not-a-step",
    `In DAG "${draft.dagId}", something given to \`chain\` or \`after\` is not a step.`,
    "Pass what dag.task, dag.add, dag.group or a branch's `when` returned.",
  );
}

function requireOwn(draft: Draft, ends: StepEnds): StepEnds {
  if (ends.dag === draft) return ends;
  throw refusal(
    "dag/foreign-handle",
    `DAG "${draft.dagId}" uses task "${ends.last[0]}" of another DAG.`,
    "Link DAGs with an asset, `waitForTask` or `triggerDag`.",
  );
}

export function connect(
  draft: Draft,
  before: readonly StepEnds[],
  taskIds: readonly string[],
): void {
  if (before.length === 0) return;
  const site = captureSite();
  for (const ends of before) {
    const { last, label } = requireOwn(draft, ends);
    for (const task of taskIds.map((id) => draft.tasks.get(id))) {
      for (const parent of last) {
        task?.upstream.set(parent, site);
        if (label !== undefined) task?.gates.push({ branch: parent, label });
      }
    }
  }
}

/** Edges meet a group at its roots and leaves, so the trigger rules inside see no extra parents. */
export function groupEnds(draft: Draft, members: readonly TaskDefinition[]): StepEnds {
  const ids = new Set(members.map((task) => task.id));
  const parents = new Set(members.flatMap((task) => [...task.upstream.keys()]));
  const roots = members.filter((task) => ![...task.upstream.keys()].some((id) => ids.has(id)));
  return {
    dag: draft,
    first: roots.map((task) => task.id),
    last: [...ids].filter((id) => !parents.has(id)),
  };
}
