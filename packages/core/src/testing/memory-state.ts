import type { AttemptQueries } from "../attempt/protocol.ts";
import { decodeValue, encodeStateValue } from "../attempt/values.ts";
import type { Graph } from "../plan/graph.ts";
import { checkStateWrite, finalStateWrites, type StateWrite } from "../plan/state-writes.ts";
import type { Instance } from "./memory-run.ts";

type Staged = StateWrite & { readonly instance: Instance; readonly tryNumber: number };

/** A DAG's state during one run in memory. */
export class MemoryState {
  readonly #graph: Graph;
  readonly #before: ReadonlyMap<string, string>;
  #writes: Staged[] = [];

  constructor(graph: Graph, given: Readonly<Record<string, unknown>>) {
    this.#graph = graph;
    const entries = Object.entries(given).filter(([, value]) => value !== undefined);
    this.#before = new Map(entries.map(([key, value]) => [key, encodeStateValue(value, key)]));
  }

  readonly get: AttemptQueries["getState"] = async (key) => this.#before.get(key);

  async set(instance: Instance, key: string, value: string | null): Promise<void> {
    const { task, mapIndex, tries: tryNumber } = instance;
    const write = { taskId: task.id, mapIndex, key, value, instance, tryNumber };
    const others = this.#live().filter((other) => other.instance !== instance || other.key !== key);
    const bytes = others.reduce((sum, other) => sum + Buffer.byteLength(other.value ?? ""), 0);
    const rivals = others.filter((other) => other.key === key);
    checkStateWrite(this.#graph, write, rivals, { count: others.length, bytes });
    this.#writes = [...others, write];
  }

  /** Returns the state that the next run would read. */
  after(hasSucceeded: boolean): Record<string, unknown> {
    const values = new Map(this.#before);
    for (const { key, value } of hasSucceeded ? finalStateWrites(this.#graph, this.#live()) : []) {
      if (value === null) values.delete(key);
      else values.set(key, value);
    }
    return Object.fromEntries([...values].map(([key, value]) => [key, decodeValue(value)]));
  }

  #live(): Staged[] {
    return this.#writes.filter(
      ({ instance: { tries, state }, tryNumber }) =>
        tries === tryNumber && state !== "failed" && state !== "up_for_retry",
    );
  }
}
