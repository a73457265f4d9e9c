import type { RunInfo } from "../attempt/context.ts";
import { refusal } from "../errors.ts";
import { limits } from "../limits.ts";
import { operatorSpecOf } from "../operators/operator.ts";
import { eachSlot } from "../refs/each.ts";
import { createRef } from "../refs/ref.ts";
import { needsOf } from "../refs/resolve.ts";
import type { DagBuilder } from "./builder-types.ts";
import {
  checkFunction,
  checkId,
  checkObject,
  checkSensorOptions,
  checkTaskOptions,
  refuseAsyncBuild,
} from "./check-settings.ts";
import type { DefaultArgs, TaskOptions } from "./config.ts";
import { captureSite, type TaskBody, type TaskDefinition, type TaskWork } from "./definition.ts";
import { type Step, type StepEnds, stepSlot } from "./step.ts";

/** A DAG while its build function runs. The object is also the DAG's identity. */
export interface Draft {
  readonly dagId: string;
  readonly defaultArgs: DefaultArgs;
  readonly tasks: Map<string, TaskDefinition>;
  readonly groups: Set<string>;
  isOpen: boolean;
}

type Inputs = Record<string, unknown>;

export function createBuilder(draft: Draft, group: string | null = null): DagBuilder<unknown> {
  const add = (id: string, work: TaskWork, inputs: Inputs, options: TaskOptions = {}) =>
    addTask(draft, { id: claimId(draft, group, id), group, work }, inputs, options);

  const builder = {
    params: createRef({ needs: [], resolve: ({ ctx }) => ctx.params }),
    run: createRef<RunInfo>({
      needs: [],
      resolve: ({ ctx: { dagId, runId, ds, dataIntervalStart, dataIntervalEnd } }) => ({
        dagId,
        runId,
        ds,
        dataIntervalStart,
        dataIntervalEnd,
      }),
    }),

    task(id: string, inputs: Inputs, run: TaskBody, options?: TaskOptions) {
      checkFunction(run, `The third argument of task "${id}" (after its id and inputs)`);
      return add(id, { kind: "task", run }, inputs, options);
    },

    add(id: string, operator: unknown, inputs: Inputs, options?: TaskOptions) {
      const spec = operatorSpecOf(operator);
      if (spec) return add(id, { kind: "operator", spec }, inputs, options);
      throw refusal(
        "dag/not-an-operator",
        `The second argument of dag.add("${id}", …) is not an operator.`,
        "Pass one such as `bash`, or use dag.task for a function.",
      );
    },

    branch(id: string, inputs: Inputs, run: TaskBody, options?: TaskOptions) {
      checkFunction(run, `The third argument of branch "${id}" (after its id and inputs)`);
      const labels = new Set<string>();
      const task = add(id, { kind: "branch", run, labels }, inputs, options);
      const when = (label: string): Step => {
        labels.add(label);
        return stepSlot.attach({}, { dag: draft, first: [task.id], last: [task.id], label });
      };
      return Object.assign(task, { when });
    },

    chain(...steps: readonly (Step | readonly Step[])[]) {
      requireOpen(draft);
      // An empty list or group is stepped over, so that the order around it holds.
      const stages = steps
        .map((stage) => [stage].flat().map((step) => endsOf(draft, step)))
        .filter((stage) => stage.some((ends) => ends.first.length > 0));
      for (const [index, stage] of stages.slice(1).entries()) {
        connect(
          draft,
          stages[index] ?? [],
          stage.flatMap((ends) => ends.first),
        );
      }
    },

    group(id: string, build: (group: DagBuilder<unknown>) => unknown) {
      const groupId = claimId(draft, group, id);
      checkFunction(build, `The second argument of group "${groupId}"`);
      draft.groups.add(groupId);
      const tasksBefore = draft.tasks.size;
      const result = build(createBuilder(draft, groupId));
      refuseAsyncBuild(result, `group "${groupId}"`);
      const members = [...draft.tasks.values()].slice(tasksBefore);
      return stepSlot.attach({ result }, groupEnds(draft, members));
    },
  };
  // The public signatures only add compile-time checks to these.
  return builder as unknown as DagBuilder<unknown>;
}

function addTask(
  draft: Draft,
  identity: Pick<TaskDefinition, "id" | "group" | "work">,
  given: Inputs,
  ownOptions: TaskOptions,
): { readonly id: string } {
  const { id } = identity;
  checkObject(given, `The inputs of task "${id}"`);
  checkTaskOptions(ownOptions, `Task "${id}"`);
  if (draft.tasks.size === limits.tasksPerDag) {
    throw refusal(
      "dag/too-many-tasks",
      `DAG "${draft.dagId}" has more than the limit of ${limits.tasksPerDag} tasks.`,
      "Map one task over a list with `each`, or split the DAG.",
    );
  }

  const inputs: Inputs = {};
  const lists: Inputs = {};
  for (const [name, value] of Object.entries(given)) {
    const each = eachSlot.read(value);
    if (each) lists[name] = each.items;
    else inputs[name] = value;
  }
  checkKind(identity, inputs, Object.keys(lists).length > 0, ownOptions);

  const setOptions = Object.entries(ownOptions).filter(([, value]) => value !== undefined);
  const options: TaskOptions = { ...draft.defaultArgs, ...Object.fromEntries(setOptions) };
  const needs = needsOf([inputs, lists]);
  const site = captureSite();
  draft.tasks.set(id, {
    ...identity,
    inputs,
    lists,
    options,
    needs,
    upstream: new Map(),
    gates: [],
    site,
  });

  const sources = needs.flatMap((need) =>
    need.kind === "task" ? [{ dag: need.dag, first: [need.taskId], last: [need.taskId] }] : [],
  );
  const before = [...sources, ...(options.after ?? []).map((step) => endsOf(draft, step))];
  connect(draft, before, [id]);

  const handle = createRef({
    needs: [{ kind: "task", taskId: id, dag: draft }],
    resolve: (scope) => scope.result(id),
  });
  return stepSlot.attach(Object.assign(handle, { id }), { dag: draft, first: [id], last: [id] });
}

/** The checks that depend on what kind of task it is. */
function checkKind(
  { id, work }: Pick<TaskDefinition, "id" | "work">,
  inputs: Inputs,
  isMapped: boolean,
  { concurrency }: TaskOptions,
): void {
  if (work.kind === "operator" && "poke" in work.spec) checkSensorOptions(inputs, `Task "${id}"`);
  if (work.kind === "branch" && isMapped) {
    throw refusal(
      "dag/mapped-branch",
      `Branch "${id}" uses \`each\`, but a branch decides once.`,
      "Pass the whole list instead.",
    );
  }
  if (concurrency !== undefined && !isMapped) {
    throw refusal(
      "dag/invalid-setting",
      `Task "${id}" has \`concurrency\`, which limits the instances of a task that uses \`each\`.`,
      "To limit a task across runs, give it a `pool`.",
    );
  }
}

function claimId(draft: Draft, group: string | null, ownId: string): string {
  requireOpen(draft);
  checkId(ownId, "The id of a task or group");
  const id = group === null ? ownId : `${group}.${ownId}`;
  checkId(id, "The id of a task or group");
  if (!draft.tasks.has(id) && !draft.groups.has(id)) return id;
  throw refusal(
    "dag/duplicate-task",
    `DAG "${draft.dagId}" uses the id "${id}" twice.`,
    "Give each task and group an id of its own.",
  );
}

function requireOpen(draft: Draft): void {
  if (draft.isOpen) return;
  throw refusal(
    "dag/already-built",
    `DAG "${draft.dagId}" was changed after its build function returned.`,
    "Declare every task directly in that function. For tasks that depend on data, use `each`.",
  );
}

function endsOf(draft: Draft, step: unknown): StepEnds {
  const ends = stepSlot.read(step);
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

function connect(draft: Draft, before: readonly StepEnds[], taskIds: readonly string[]): void {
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
function groupEnds(draft: Draft, members: readonly TaskDefinition[]): StepEnds {
  const ids = new Set(members.map((task) => task.id));
  const parents = new Set(members.flatMap((task) => [...task.upstream.keys()]));
  const roots = members.filter((task) => ![...task.upstream.keys()].some((id) => ids.has(id)));
  return {
    dag: draft,
    first: roots.map((task) => task.id),
    last: [...ids].filter((id) => !parents.has(id)),
  };
}
