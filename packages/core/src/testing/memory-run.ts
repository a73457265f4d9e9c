import type { AttemptOutcome, AttemptWork, StoredResult } from "../attempt/protocol.ts";
import { type ErrorRecord, toErrorRecord } from "../errors.ts";
import { createGraph, type Graph } from "../plan/graph.ts";
import type { CallbackName, DagManifest, TaskManifest } from "../plan/manifest.ts";
import { mappedState, planTasks, runOutcome, type TaskView } from "../plan/plan.ts";
import { afterFailure } from "../plan/retry.ts";
import { runFailure } from "../plan/run-failure.ts";
import { isFinal, type TaskState } from "../plan/states.ts";

/** A task, or one instance of a mapped task. */
interface Instance {
  readonly task: TaskManifest;
  readonly mapIndex: number;
  readonly item: string | null;
  readonly logs: string[];
  state: TaskState;
  tries: number;
  dueAt: number;
  waitingSince?: number;
  pokes: number;
  result: string | null;
  chosen?: readonly string[];
  error?: ErrorRecord;
  instances?: Instance[];
  /** How many of the instances have ended. */
  ended: number;
}

// A week of pokes every few seconds would hold a test up, so the later ones are spread out.
const EXACT_POKES = 1000;
const POKE_STRETCH = 1.02;

/** Does one piece of work for an instance, or for the run itself. */
export type Execute = (instance: Instance | null, work: AttemptWork) => Promise<AttemptOutcome>;

/** One run in memory: the scheduler's planner, one task at a time, on a clock that skips waits. */
export class MemoryRun {
  readonly tasks: ReadonlyMap<string, Instance>;
  readonly #manifest: DagManifest;
  readonly #graph: Graph;
  readonly #ready: Instance[] = [];
  /** Soonest first. */
  readonly #waiting: Instance[] = [];
  #skippedMs = 0;

  constructor(manifest: DagManifest) {
    this.#manifest = manifest;
    this.#graph = createGraph(manifest.tasks);
    this.tasks = new Map(manifest.tasks.map((task) => [task.id, newInstance(task, -1, null)]));
  }

  now(): number {
    return Date.now() + this.#skippedMs;
  }

  result(taskId: string): StoredResult {
    const { state = "pending", result = null, instances } = this.tasks.get(taskId) ?? {};
    const kept = instances?.filter((instance) => instance.state !== "skipped");
    return { state, value: kept?.map((instance) => instance.result) ?? result };
  }

  async runToEnd(execute: Execute): Promise<"success" | "failed"> {
    await this.#plan(this.tasks.keys());
    for (let wave = this.#nextWave(); wave.length > 0; wave = this.#nextWave()) {
      for (const instance of wave) await this.#attempt(instance, execute);
      // Planning once for a wave keeps a task with thousands of parents cheap.
      const taskIds = new Set(wave.map(({ task }) => task.id));
      await this.#plan([...taskIds].flatMap((taskId) => this.#graph.children(taskId)));
    }

    const state = runOutcome(this.#graph.leaves.map((taskId) => this.#view(taskId).state));
    const failed = [...this.tasks.values()].filter((task) => task.state === "failed");
    const name = state === "success" ? "onSuccess" : "onFailure";
    if (this.#manifest.callbacks.includes(name)) {
      const failure = runFailure(
        this.#manifest.id,
        failed.map(({ task }) => task.id),
      );
      await execute(null, callback(name, state === "failed" ? toErrorRecord(failure) : null));
    }
    return state;
  }

  /** All that is ready, or else what waits for the shortest time. */
  #nextWave(): Instance[] {
    if (this.#ready.length > 0) return this.#ready.splice(0);
    const next = this.#waiting.shift();
    if (!next) return [];
    this.#skippedMs += Math.max(0, next.dueAt - this.now());
    return [next];
  }

  async #attempt(instance: Instance, execute: Execute): Promise<void> {
    const { task, item } = instance;
    if (instance.state !== "up_for_reschedule") instance.tries++;
    const waitingSince = (instance.waitingSince ??= this.now());
    const isParent = task.mapped && instance.mapIndex < 0;
    const outcome = await execute(
      instance,
      isParent ? { kind: "expand" } : { kind: "try", item, waitingSince },
    );

    const name = this.#record(instance, outcome);
    if (name && task.callbacks.includes(name))
      await execute(instance, callback(name, instance.error ?? null));

    const whole = this.tasks.get(task.id) as Instance;
    if (!whole.instances) return;
    if (instance !== whole && isFinal(instance.state)) whole.ended++;
    // Looking at the instances only once they are all through keeps this linear.
    if (whole.ended === whole.instances.length)
      whole.state = mappedState(statesOf(whole.instances));
  }

  /** Returns the callback that the outcome calls for. */
  #record(instance: Instance, outcome: AttemptOutcome): CallbackName | undefined {
    instance.error = undefined;
    switch (outcome.kind) {
      case "success":
        Object.assign(instance, {
          state: "success",
          result: outcome.result,
          chosen: outcome.chosen,
        });
        return "onSuccess";
      case "skipped":
        instance.state = "skipped";
        return undefined;
      case "reschedule": {
        const stretch = POKE_STRETCH ** Math.max(0, ++instance.pokes - EXACT_POKES);
        this.#postpone(instance, "up_for_reschedule", Math.round(outcome.delayMs * stretch));
        return undefined;
      }
      case "expanded":
        instance.state = "running";
        instance.instances = outcome.items.map((item, index) =>
          newInstance(instance.task, index, item),
        );
        for (const one of instance.instances) this.#ready.push(one);
        return undefined;
      case "failed": {
        instance.error = outcome.error;
        const next = afterFailure(instance.task, instance.tries, outcome.error, 0);
        if (next.to === "failed") instance.state = "failed";
        else this.#postpone(instance, next.to, next.delayMs);
        return next.to === "failed" ? "onFailure" : "onRetry";
      }
    }
  }

  #postpone(instance: Instance, state: TaskState, delayMs: number): void {
    instance.state = state;
    instance.dueAt = this.now() + delayMs;
    const before = this.#waiting.findLastIndex((other) => other.dueAt <= instance.dueAt);
    this.#waiting.splice(before + 1, 0, instance);
  }

  async #plan(candidates: Iterable<string>): Promise<void> {
    const read = (taskIds: readonly string[]) => new Map(taskIds.map((id) => [id, this.#view(id)]));
    for (const { taskId, to } of await planTasks(this.#graph, candidates, read)) {
      const instance = this.tasks.get(taskId) as Instance;
      instance.state = to;
      if (to === "scheduled") this.#ready.push(instance);
    }
  }

  #view(taskId: string): TaskView {
    const { state, chosen, instances } = this.tasks.get(taskId) as Instance;
    return {
      state,
      chosen,
      instanceStates: isFinal(state) ? instances && statesOf(instances) : [],
    };
  }
}

export function errorOf({ error, instances }: Instance): ErrorRecord | undefined {
  return error ?? instances?.find((instance) => instance.error)?.error;
}

function newInstance(task: TaskManifest, mapIndex: number, item: string | null): Instance {
  return {
    task,
    mapIndex,
    item,
    logs: [],
    state: "pending",
    tries: 0,
    dueAt: 0,
    ended: 0,
    pokes: 0,
    result: null,
  };
}

function statesOf(instances: readonly Instance[]): TaskState[] {
  return [...new Set(instances.map((instance) => instance.state))];
}

function callback(name: CallbackName, error: ErrorRecord | null): AttemptWork {
  return { kind: "callback", name, error, logUrl: "http://localhost/test-run" };
}
