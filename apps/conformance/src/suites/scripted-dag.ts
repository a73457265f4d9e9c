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
  refusal,
  type Task,
  type TaskContext,
  type TriggerRule,
} from "@millrace/core";

/** What a task, or one instance of a mapped task, does. */
interface Script {
  readonly do: "succeed" | "fail" | "failNoRetry" | "skip" | "hang" | "branch" | "map";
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

const never = defineSensor({ name: "never", poke: async () => ({ done: false }) });

/** A scheduler runs it once, as soon as it is loaded. */
export function scriptedDag(
  id: string,
  tasks: readonly ScriptedTask[],
  runTimeout?: Duration,
): Dag {
  const once = { schedule: "@once", pausedOnCreation: false } as const;
  const behaviours = { runFailsBy: "lastTasks", onRunTimeout: "skipAll" } as const;
  return defineDag(
    { id, ...once, behaviours, runTimeout, defaultArgs: { retryDelay: "0s" } },
    (dag) => {
      const handles = new Map<string, Task<unknown>>();
      const handleOf = (taskId: string): Task<unknown> => {
        const task = tasks.find((one) => one.id === taskId);
        if (!task) throw new Error(`The case has no task "${taskId}".`);
        const handle = handles.get(taskId) ?? declare(dag, task, handleOf);
        handles.set(taskId, handle);
        return handle;
      };

      for (const task of tasks) {
        const handle = handleOf(task.id);
        // In Airflow every task id is a branch's label, and any other text fails it.
        if (isBranch(handle)) for (const other of tasks) handle.when(other.id);
        for (const parent of task.upstream.map(handleOf)) {
          dag.chain(isBranch(parent) ? parent.when(task.id) : parent, handle);
        }
      }
    },
  );
}

function declare(
  dag: DagBuilder<unknown>,
  task: ScriptedTask,
  handleOf: (taskId: string) => Task<unknown>,
): Task<unknown> {
  const { id, triggerRule, retries, role, items = [], itemsFrom } = task;
  const options =
    role === "teardown"
      ? { role, retries, mayFail: !task.onFailureFailDagRun }
      : { role, retries, triggerRule };
  if (task.do === "hang") return dag.add(id, never, {}, options);
  if (task.do === "branch") {
    return dag.branch(id, {}, (_, ctx) => play(task, ctx) as string[], options);
  }
  if (task.do !== "map") return dag.task(id, {}, (_, ctx) => play(task, ctx), options);
  const list = itemsFrom === undefined ? items : (handleOf(itemsFrom) as Task<Script[]>);
  return dag.task(id, { item: each(list) }, ({ item }, ctx) => play(item, ctx), options);
}

function isBranch(handle: Task<unknown>): handle is Branch<string> {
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
