import type { RunInfo } from "../context/context.ts";
import { refusal } from "../errors.ts";
import { limits } from "../limits.ts";
import { eachField } from "../refs/each.ts";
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
import type { TaskOptions } from "./config.ts";
import {
  captureSite,
  type BuildState,
  type TaskBody,
  type TaskDefinition,
  type TaskWork,
} from "./definition.ts";
import { connect, endsOf, groupEnds } from "./edges.ts";
import {
  itemHandles,
  listsOfGroup,
  type MappedGroupOptions,
  nestedMap,
  readersOfTask,
  refuseItemHandles,
  resultOfGroup,
} from "./mapped-group.ts";
import { operatorSpecOf } from "./operator.ts";
import { type Step, stepField } from "./step.ts";

type Inputs = Record<string, unknown>;

export function createBuilder(
  buildState: BuildState,
  group: string | null = null,
  mappedGroup: string | null = null,
): DagBuilder<unknown> {
  const ownId = (id: string): string => {
    const fullId = reserveId(buildState, group, id);
    requireOwnBuilder(buildState, mappedGroup, fullId);
    return fullId;
  };
  const add = (id: string, work: TaskWork, inputs: Inputs, options: TaskOptions = {}) =>
    addTask(buildState, { id: ownId(id), group, mappedGroup, work }, inputs, options);
  const buildGroup = (groupId: string, build: () => unknown) => {
    buildState.groups.add(groupId);
    const tasksBefore = buildState.tasks.size;
    const result = build();
    refuseAsyncBuild(result, `group "${groupId}"`);
    const members = [...buildState.tasks.values()].slice(tasksBefore);
    return { result, ends: groupEnds(buildState, members) };
  };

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
        return stepField.attach({}, { dag: buildState, first: [task.id], last: [task.id], label });
      };
      return Object.assign(task, { when });
    },

    chain(...steps: readonly (Step | readonly Step[])[]) {
      requireOpen(buildState);
      // An empty list or group is stepped over, so that the order around it holds.
      const stages = steps
        .map((stage) => [stage].flat().map((step) => endsOf(buildState, step)))
        .filter((stage) => stage.some((ends) => ends.first.length > 0));
      for (const [index, stage] of stages.slice(1).entries()) {
        connect(
          buildState,
          stages[index] ?? [],
          stage.flatMap((ends) => ends.first),
        );
      }
    },

    group(id: string, build: (group: DagBuilder<unknown>) => unknown) {
      const groupId = ownId(id);
      checkFunction(build, `The second argument of group "${groupId}"`);
      const { result, ends } = buildGroup(groupId, () =>
        build(createBuilder(buildState, groupId, mappedGroup)),
      );
      return stepField.attach({ result }, ends);
    },

    mapGroup(
      id: string,
      inputs: Inputs,
      build: (group: DagBuilder<unknown>, item: Inputs) => unknown,
      options: MappedGroupOptions = {},
    ) {
      const groupId = ownId(id);
      const lists = listsOfGroup(buildState, groupId, inputs, options);
      checkFunction(
        build,
        `The third argument of mapped group "${groupId}" (after its id and inputs)`,
      );
      const head = add(id, { kind: "group" }, lists, options);
      buildState.mappedGroup = groupId;
      const { result, ends } = buildGroup(groupId, () =>
        build(
          createBuilder(buildState, groupId, groupId),
          itemHandles(buildState, groupId, inputs),
        ),
      );
      buildState.mappedGroup = null;
      connect(buildState, [endsOf(buildState, head)], ends.first);
      return stepField.attach(
        { result: resultOfGroup(buildState, groupId, result) },
        { dag: buildState, first: [groupId], last: ends.last.length > 0 ? ends.last : [groupId] },
      );
    },
  };
  // The public signatures only add compile-time checks to these.
  return builder as unknown as DagBuilder<unknown>;
}

function addTask(
  buildState: BuildState,
  identity: Pick<TaskDefinition, "id" | "group" | "mappedGroup" | "work">,
  given: Inputs,
  ownOptions: TaskOptions,
): { readonly id: string } {
  const { id } = identity;
  checkObject(given, `The inputs of task "${id}"`);
  checkTaskOptions(ownOptions, `Task "${id}"`);
  if (buildState.tasks.size === limits.tasksPerDag) {
    throw refusal(
      "dag/too-many-tasks",
      `DAG "${buildState.dagId}" has more than the limit of ${limits.tasksPerDag} tasks.`,
      "Map one task over a list with `each`, or split the DAG.",
    );
  }

  if (identity.work.kind === "operator" && "resume" in identity.work.spec)
    identity.work.spec.checkOptions(given, `Task "${id}"`);

  const inputs: Inputs = {};
  const lists: Inputs = {};
  for (const [name, value] of Object.entries(given)) {
    const each = eachField.read(value);
    if (each) lists[name] = each.items;
    else inputs[name] = value;
  }
  checkKind(identity, inputs, Object.keys(lists).length > 0, ownOptions);

  const setOptions = Object.entries(ownOptions).filter(([, value]) => value !== undefined);
  const options: TaskOptions = { ...buildState.defaultArgs, ...Object.fromEntries(setOptions) };
  const needs = needsOf([inputs, lists]);
  refuseItemHandles(buildState, identity.mappedGroup, needs, `Task "${id}"`);
  const site = captureSite();
  buildState.tasks.set(id, {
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
  const before = [...sources, ...(options.after ?? []).map((step) => endsOf(buildState, step))];
  connect(buildState, before, [id]);

  const handle = createRef({
    needs: [{ kind: "task", taskId: id, dag: buildState }],
    resolve: (scope) => scope.result(id),
  });
  return stepField.attach(Object.assign(handle, { id }, readersOfTask({ id, lists }, handle)), {
    dag: buildState,
    first: [id],
    last: [id],
  });
}

/** The checks that depend on what kind of task it is. */
function checkKind(
  { id, mappedGroup, work }: Pick<TaskDefinition, "id" | "mappedGroup" | "work">,
  inputs: Inputs,
  isMapped: boolean,
  { concurrency }: TaskOptions,
): void {
  if (work.kind === "operator" && "poke" in work.spec) checkSensorOptions(inputs, `Task "${id}"`);
  if (isMapped && mappedGroup !== null) throw nestedMap(`Task "${id}" uses \`each\``, mappedGroup);
  if (work.kind === "branch" && isMapped) {
    throw refusal(
      "dag/mapped-branch",
      `Branch "${id}" uses \`each\`, but a branch decides once.`,
      "Pass the whole list instead, or branch for each item inside dag.mapGroup.",
    );
  }
  if (concurrency !== undefined && !isMapped && mappedGroup === null) {
    throw refusal(
      "dag/invalid-setting",
      `Task "${id}" has \`concurrency\`, which limits the instances of a task that uses \`each\`.`,
      "To limit a task across runs, give it a `pool`.",
    );
  }
}

function reserveId(buildState: BuildState, group: string | null, ownId: string): string {
  requireOpen(buildState);
  checkId(ownId, "The id of a task or group");
  const id = group === null ? ownId : `${group}.${ownId}`;
  checkId(id, "The id of a task or group");
  if (!buildState.tasks.has(id) && !buildState.groups.has(id)) return id;
  throw refusal(
    "dag/duplicate-task",
    `DAG "${buildState.dagId}" uses the id "${id}" twice.`,
    "Give each task and group an id of its own.",
  );
}

/** Which builder declares a task decides whether it is mapped, so a mix-up must not pass in silence. */
function requireOwnBuilder({ mappedGroup }: BuildState, builtFor: string | null, id: string): void {
  if (builtFor === mappedGroup) return;
  throw refusal(
    "dag/wrong-builder",
    mappedGroup === null
      ? `"${id}" is added to mapped group "${builtFor}" after that group's function returned.`
      : `"${id}" is declared inside mapped group "${mappedGroup}", but not with that group's builder.`,
    "Inside a mapped group's function, and only there, declare tasks with its first argument.",
  );
}

function requireOpen(buildState: BuildState): void {
  if (buildState.isOpen) return;
  throw refusal(
    "dag/already-built",
    `DAG "${buildState.dagId}" was changed after its build function returned.`,
    "Declare every task directly in that function. For tasks that depend on data, use `each`.",
  );
}
