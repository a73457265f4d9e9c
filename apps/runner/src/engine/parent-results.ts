import { followsByItem } from "@millrace/core/engine";
import type { Attempt } from "../execution/attempt.ts";
import { type InstanceKey, WHOLE_TASK } from "../store/queries/instances.ts";
import { readSmallResults, type SmallResult } from "../store/queries/results.ts";
import type { Reader } from "../store/store.ts";
import type { StepTx } from "./faults.ts";

/** A task may never read a result, so only small ones are sent unasked, and few are looked up. */
const MAX_LENGTH = 4096;
const MAX_LOOKED_UP = { perTask: 4, perStep: 32 };

type Child = InstanceKey & { readonly version: number };

/** Sends each attempt of a step its parents' results, which spares it a query for each. */
export class ParentResults {
  readonly #reader: Reader;
  readonly #fresh: readonly SmallResult[];
  readonly #known = new Map<string, string>();

  /** `fresh` has the results of the tasks that succeeded in this very step. */
  constructor(reader: Reader, fresh: readonly SmallResult[]) {
    this.#reader = reader;
    this.#fresh = fresh;
    this.#learn(fresh);
  }

  /** Call it beside a statement that the step waits for anyway. The step must have the tasks' runs locked. */
  async lookUp({ db, savepoint }: StepTx, tasks: readonly Child[]): Promise<void> {
    // While a step seeks a culprit, each task asks for itself.
    if (savepoint) return;
    const unknown = new Map<string, InstanceKey>();
    for (const task of tasks)
      for (const key of await this.#parentsOf(task))
        if (!this.#known.has(nameOf(key))) unknown.set(nameOf(key), key);
    const keys = [...unknown.values()].slice(0, MAX_LOOKED_UP.perStep);
    if (keys.length > 0) this.#learn(await readSmallResults(db, keys, MAX_LENGTH));
  }

  async addTo(attempts: readonly Attempt[]): Promise<Attempt[]> {
    const complete: Attempt[] = [];
    for (const attempt of attempts) {
      const parents = await this.#parentsOf({ version: attempt.version, ...attempt.key });
      const results = parents.flatMap((key) => {
        const encoded = this.#known.get(nameOf(key));
        return encoded === undefined ? [] : [[key.task_id, encoded] as const];
      });
      complete.push(results.length > 0 ? { results, ...attempt } : attempt);
    }
    return complete;
  }

  #learn(results: readonly SmallResult[]): void {
    for (const { key, encoded } of results)
      if (encoded.length <= MAX_LENGTH) this.#known.set(nameOf(key), encoded);
  }

  /** Of many parents, it gives only those that have just ended. */
  async #parentsOf({ run, task_id, map_index, version }: Child): Promise<InstanceKey[]> {
    const { graph } = await this.#reader.version(version);
    const task = graph.tasks.get(task_id);
    if (!task) return [];
    const ids =
      task.upstream.length <= MAX_LOOKED_UP.perTask
        ? task.upstream.filter((id) => typeof id === "string")
        : this.#fresh.map(({ key }) => key.task_id).filter((id) => task.upstream.includes(id));
    return [...new Set(ids)].map((id) => ({
      run,
      task_id: id,
      map_index: followsByItem(graph, task, id) ? map_index : WHOLE_TASK,
    }));
  }
}

function nameOf({ run, task_id, map_index }: InstanceKey): string {
  return `${run} ${map_index} ${task_id}`;
}
