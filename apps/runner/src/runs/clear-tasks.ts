import { notFound, unknownTask } from "@millrace/core/engine";
import {
  type ClearScope,
  statesToClear,
  tasksToClear,
  verdictsToReopen,
} from "../scheduling/clear-selection.ts";
import { isWithdrawn } from "../store/queries/claims.ts";
import { type InstanceSet, statesInSet } from "../store/queries/instance-sets.ts";
import {
  type InstanceRow,
  tasksById,
  updateInstances,
  WHOLE_TASK,
} from "../store/queries/instances.ts";
import { firstItemIn } from "../store/queries/items.ts";
import { getRun } from "../store/queries/runs.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Reader, Tx } from "../store/store.ts";
import { invalidatedTasks } from "./invalidated-tasks.ts";
import { requireDag, requireInstance } from "./lookup.ts";
import { endedWithoutRunning, reopenRun } from "./reopen-run.ts";
import { resetSet, resetTasks } from "./reset-instances.ts";
import { adoptVersion } from "./start-run.ts";

export interface ClearRequest extends ClearScope {
  /** If one task is named, only this item of it is cleared. */
  readonly mapIndex?: number;
  /** By default the tasks run again on the DAG's latest version. */
  readonly keepVersion?: boolean;
}

export interface ClearedTask {
  readonly taskId: string;
  readonly mapIndex: number;
  /** The task had this state before the clear. */
  readonly state: InstanceRow["state"];
}

interface Items {
  readonly set: InstanceSet;
  readonly rows: readonly Pick<InstanceRow, "map_index" | "state">[];
}

interface ClearPlan {
  readonly version: number;
  readonly tasks: readonly string[];
  /** For mapped tasks that keep their list, the items that run again. */
  readonly items: ReadonlyMap<string, Items>;
  readonly affected: ClearedTask[];
}

/** Lists what `clearTasks` would run again. */
export async function previewClear(
  reader: Reader,
  run: RunRow,
  request: ClearRequest,
): Promise<ClearedTask[]> {
  return (await planClear(reader, run, request)).affected;
}

/**
 * Has tasks of a run run again, with their retries renewed; their earlier tries and logs stay. A
 * running one is stopped first. Tasks that never ran because of them are decided afresh.
 */
export async function clearTasks(
  tx: Tx,
  runKey: number,
  request: ClearRequest,
): Promise<ClearedTask[]> {
  const before = await getRun(tx.db, runKey);
  const plan = await planClear(tx, before, request);
  if (plan.tasks.length === 0) return [];

  const run = await adoptVersion(tx, before, plan.version);
  const rows = await tasksById(tx.db, run.id);
  const wholes: InstanceRow[] = [];
  for (const row of plan.tasks.flatMap((taskId) => rows.get(taskId) ?? [])) {
    const items = plan.items.get(row.task_id);
    if (items) {
      await resetSet(tx, items.set, "pending");
      await updateInstances(tx.db, [row.id], { state: "running", ended_at: null, is_marked: 0 });
    } else wholes.push(row);
  }
  await resetTasks(tx, wholes);
  await reopenRun(tx, run, plan.tasks);
  return plan.affected;
}

async function planClear(reader: Reader, run: RunRow, request: ClearRequest): Promise<ClearPlan> {
  const { mapIndex = WHOLE_TASK } = request;
  if (mapIndex !== WHOLE_TASK && !request.taskIds) {
    throw notFound(
      "task/unknown-instance",
      `Item ${mapIndex} is to be cleared, but no task is named.`,
      "Name the mapped task too.",
    );
  }
  const version = request.keepVersion
    ? run.version
    : (await requireDag(reader.db, run.dag_id)).version;
  const { graph } = await reader.version(version);
  for (const taskId of request.taskIds ?? []) {
    if (!graph.tasks.has(taskId)) throw unknownTask(run.dag_id, taskId, graph.tasks.keys());
  }
  const rows = await tasksById(reader.db, run.id);
  const states = new Map([...rows].map(([taskId, row]) => [taskId, row.state]));
  // A map that is still at work can have failed items already.
  const filterStates = new Map(states);
  for (const { task_id, state, width } of request.onlyFailed ? rows.values() : []) {
    if (width && state === "running" && (await firstItemIn(reader.db, run.id, task_id, ["failed"])))
      filterStates.set(task_id, "failed");
  }
  // Before it has started, a run has nothing to repeat.
  const isUnstarted =
    (run.state === "queued" && run.started_at === null) || (await isWithdrawn(reader.db, run));
  const reached = isUnstarted ? [] : tasksToClear(graph, filterStates, request);

  const items = new Map<string, Items>();
  const mayGetNewList = graph.descendants(reached);
  for (const taskId of reached) {
    const isNamed = mapIndex !== WHOLE_TASK && request.taskIds?.includes(taskId) === true;
    if (isNamed) await requireInstance(reader, run, taskId, mapIndex);
    const keepsList =
      rows.get(taskId)?.width && graph.tasks.get(taskId)?.mapped && !mayGetNewList.has(taskId);
    const set = {
      run: run.id,
      itemsOf: taskId,
      mapIndex: isNamed ? mapIndex : undefined,
      states: statesToClear(request),
    };
    if (keepsList && (isNamed || set.states))
      items.set(taskId, { set, rows: await statesInSet(reader.db, set) });
  }

  const tasks = reached.filter((taskId) => items.get(taskId)?.rows.length !== 0);
  if (tasks.length === 0) return { version, tasks, items, affected: [] };
  const reopened = verdictsToReopen(
    graph,
    (taskId) => endedWithoutRunning(rows.get(taskId)),
    tasks,
  );
  const added = [...graph.tasks.keys()].filter((taskId) => !rows.has(taskId));
  const invalidated = await invalidatedTasks(reader.db, graph, rows.values(), [
    ...tasks,
    ...reopened,
  ]);
  const affected = [
    ...new Set([...tasks, ...reopened, ...invalidated.map((row) => row.task_id), ...added]),
  ].flatMap(
    (taskId) =>
      items
        .get(taskId)
        ?.rows.map(({ map_index, state }) => ({ taskId, mapIndex: map_index, state })) ?? {
        taskId,
        mapIndex: WHOLE_TASK,
        state: states.get(taskId) ?? "pending",
      },
  );
  return { version, tasks, items, affected };
}
