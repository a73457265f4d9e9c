import type { AttemptOutcome } from "../attempt/protocol.ts";
import type { Graph } from "../plan/graph.ts";
import type { DagManifest, TaskManifest } from "../plan/manifest.ts";
import { runTimedOut } from "../plan/run-end.ts";
import { setLongTimeout } from "../time/long-timeout.ts";

type Work = (stop?: AbortSignal) => Promise<AttemptOutcome>;

/**
 * Holds a run in memory to its `runTimeout`. Its tasks run one at a time, so this keeps the time at
 * which each would have started had they run side by side.
 */
export class RunTimer {
  isExceeded = false;
  readonly #manifest: DagManifest;
  readonly #graph: Graph;
  readonly #endOfTask = new Map<string, number>();
  readonly #nextStart = new WeakMap<object, number>();
  #lastEnd = 0;

  constructor(manifest: DagManifest, graph: Graph) {
    this.#manifest = manifest;
    this.#graph = graph;
  }

  /** Does an instance's next attempt. Returns undefined if the timeout comes before its end. */
  async attempt(instance: { task: TaskManifest }, work: Work): Promise<AttemptOutcome | undefined> {
    const { runTimeoutMs, behaviours } = this.#manifest;
    if (runTimeoutMs === null) return work();
    const { id, role } = instance.task;
    const start =
      this.#nextStart.get(instance) ??
      Math.max(0, ...this.#graph.parents([id]).map((parent) => this.#endOfTask.get(parent) ?? 0));
    const isSpared = role === "teardown" && behaviours.onRunTimeout === "tearDown";
    const leftMs = isSpared ? Infinity : runTimeoutMs - start;

    const stop = new AbortController();
    const cancel = setLongTimeout(() => stop.abort(runTimedOut(this.#manifest)), leftMs);
    const began = performance.now();
    const outcome = leftMs > 0 ? await work(stop.signal) : undefined;
    const tookMs = performance.now() - began;
    cancel();
    this.#lastEnd = start + tookMs;
    this.#nextStart.set(instance, this.#lastEnd);
    this.ended(id);
    const isStopped = stop.signal.aborted || tookMs >= leftMs;
    this.isExceeded ||= isStopped || this.#lastEnd >= runTimeoutMs;
    return isStopped ? undefined : outcome;
  }

  postpone(instance: object, delayMs: number): void {
    this.#nextStart.set(instance, (this.#nextStart.get(instance) ?? 0) + delayMs);
  }

  /** Notes that the task ended together with the latest attempt. */
  ended(taskId: string): void {
    this.#endOfTask.set(taskId, Math.max(this.#endOfTask.get(taskId) ?? 0, this.#lastEnd));
  }
}
