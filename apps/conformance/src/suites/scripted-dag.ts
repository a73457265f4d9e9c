// Takes plain JSON and imports only core, so that a DAG file for a real scheduler is one call:
// `export default scriptedDag("id", [...tasks])`.
import {
  type Branch,
  type Dag,
  type DagBuilder,
  defineDag,
  defineSensor,
  type Duration,
  each,
  type Input,
  refusal,
  type Step,
  type Task,
  type TaskContext,
  type TriggerRule,
} from "@millrace/core";

/** What a task, or one instance of a mapped task, does. */
interface Script {
  readonly do: "succeed" | "fail" | "failNoRetry" | "skip" | "hang" | "branch" | "map" | "group";
  /** So many tries throw before `do` applies. */
  readonly failFirst?: number;
  readonly returns?: unknown;
  readonly follow?: string[];
}

export interface ScriptedTask extends Script {
  readonly id: string;
  readonly upstream: readonly string[];
  readonly triggerRule: TriggerRule;
  readonly retries: number;
  readonly role?: "setup" | "teardown";
  /** A teardown's failure counts only with this. */
  readonly onFailureFailDagRun?: boolean;
  readonly items?: readonly Script[];
  readonly itemsFrom?: string;
  /** The tasks of a mapped group, under their full ids. Each of its items maps some of these to scripts. */
  readonly tasks?: readonly ScriptedTask[];
}

export interface TaskEnd {
  readonly state: string;
  readonly tryNumber: number;
}

export interface RunEnd {
  readonly runState: string;
  /** An expanded task has a list, in map order. */
  readonly tasks: Readonly<Record<string, TaskEnd | readonly TaskEnd[]>>;
}

/** Expanding a map is a try here, and none in Airflow. That shows only where it gave no items. */
export function triesInAirflow(tries: number, width: number | null | undefined): number {
  return width === 0 ? 0 : tries;
}

const never = defineSensor({ name: "never", poke: async () => ({ done: false }) });

/** A scheduler runs it once, as soon as it is loaded. */
export function scriptedDag(
  id: string,
  tasks: readonly ScriptedTask[],
  runTimeout?: Duration,
): Dag {
  const once = { schedule: "@once", pausedOnCreation: false } as const;
  const behaviours = {
    runFailsBy: "lastTasks",
    onRunTimeout: "skipAll",
    emptyMap: "skipped",
  } as const;
  return defineDag(
    { id, ...once, behaviours, runTimeout, defaultArgs: { retryDelay: "0s" } },
    (dag) => {
      const handles = new Map<string, Step>();
      const handleOf = (taskId: string): Step => {
        const known = handles.get(taskId);
        if (known) return known;
        const task = tasks.find((one) => one.id === taskId);
        if (!task) throw new Error(`The case has no task "${taskId}".`);
        const handle = task.tasks
          ? declareGroup(dag, task, handleOf, handles)
          : declare(dag, task, handleOf);
        handles.set(taskId, handle);
        return handle;
      };

      const all = tasks.flatMap((task) => [task, ...(task.tasks ?? [])]);
      for (const task of all) {
        const handle = handleOf(task.id);
        // In Airflow every task id is a branch's label, and any other text fails it.
        if (isBranch(handle)) for (const other of all) handle.when(other.id);
        for (const parent of task.upstream.map(handleOf)) {
          dag.chain(isBranch(parent) ? parent.when(task.id) : parent, handle);
        }
      }
    },
  );
}

/** An item of a mapped group names the tasks that act otherwise for it. */
type GroupItem = Readonly<Record<string, Script>>;

function declareGroup(
  dag: DagBuilder<unknown>,
  { id, tasks = [], items = [], itemsFrom }: ScriptedTask,
  handleOf: (taskId: string) => Step,
  handles: Map<string, Step>,
): Step {
  const list = (itemsFrom === undefined ? items : handleOf(itemsFrom)) as unknown as Input<
    GroupItem[]
  >;
  return dag.mapGroup(id, { item: each(list) }, (group, { item }) => {
    for (const task of tasks) {
      const script = item.pipe((scripts) => scripts[task.id] ?? task);
      handles.set(
        task.id,
        declare(group, { ...task, id: task.id.slice(id.length + 1) }, handleOf, script),
      );
    }
  });
}

function declare(
  dag: DagBuilder<unknown>,
  task: ScriptedTask,
  handleOf: (taskId: string) => Step,
  script: Input<Script> = task,
): Step {
  const { id, triggerRule, retries, role, items = [], itemsFrom } = task;
  const options =
    role === "teardown"
      ? { role, retries, mayFail: !task.onFailureFailDagRun }
      : { role, retries, triggerRule };
  if (task.do === "hang") return dag.add(id, never, {}, options);
  if (task.do === "branch") {
    return dag.branch(id, { script }, ({ script }, ctx) => play(script, ctx) as string[], options);
  }
  if (task.do !== "map")
    return dag.task(id, { script }, ({ script }, ctx) => play(script, ctx), options);
  const list = itemsFrom === undefined ? items : (handleOf(itemsFrom) as Task<Script[]>);
  return dag.task(id, { item: each(list) }, ({ item }, ctx) => play(item, ctx), options);
}

function isBranch(handle: Step): handle is Branch<string> {
  return "when" in handle;
}

function play(script: Script, ctx: TaskContext): unknown {
  if (script.do === "fail" || ctx.tryNumber <= (script.failFirst ?? 0)) {
    throw new Error("The script fails this try.");
  }
  if (script.do === "failNoRetry") {
    throw refusal("script/failed", "The script fails for good.", "Change the script.");
  }
  if (script.do === "skip") return ctx.skip("The script skips.");
  return script.follow ?? script.returns;
}
