import { createHash } from "node:crypto";
import type { TaskContext } from "../context/context.ts";
import { defineSensor, type Sensor } from "../dag/operator.ts";
import { MillraceError, refusal } from "../errors.ts";
import { scopeOf } from "../refs/scope.ts";
import { describeSpans } from "../schedule/spans.ts";

export interface WaitForTaskOptions {
  dagId: string;
  /** If this is omitted, the sensor waits for whole runs. */
  taskId?: string;
  /** In place of this run's interval: a day such as "2024-05-20", or an instant. */
  date?: Date | string;
}

/**
 * Done once a task or run of another DAG has succeeded for all of this run's interval, however many
 * runs that takes. It fails if one of them fails, and is skipped if all are skipped.
 *
 * @example dag.add("sales", waitForTask, { dagId: "ingest_sales", taskId: "load" })
 */
export const waitForTask: Sensor<WaitForTaskOptions, void> = defineSensor({
  name: "waitForTask",
  pokeEvery: "2s",
  async poke({ dagId, taskId, date }: WaitForTaskOptions, ctx) {
    const during =
      typeof date === "string"
        ? date
        : {
            start: Number(date ?? ctx.dataIntervalStart),
            end: Number(date ?? ctx.dataIntervalEnd),
          };
    const { state, spans } = await scopeOf(ctx).dagProgress({ dagId, taskId, during });
    const subject = taskId ? `Task "${taskId}" of DAG "${dagId}"` : `The run of DAG "${dagId}"`;
    if (state === "skipped") return ctx.skip(`${subject} was skipped.`);
    if (state === "failed") throw otherFailed(`${subject} for ${describeSpans(spans)}`);
    return state === "success" ? { done: true, value: undefined } : { done: false };
  },
});

export interface TriggerDagOptions {
  dagId: string;
  params?: Record<string, unknown>;
  /**
   * Picks the new run's interval, as `dags trigger -l` does. Default: this run's date. With null it
   * is the other DAG's latest complete interval.
   */
  date?: Date | string | null;
  /** Waits for the run to end, holding no slot, and fails if it fails. */
  wait?: boolean;
}

/**
 * Starts a run of another DAG. A retry starts a second one only if the first has failed.
 *
 * @example dag.add("publish", triggerDag, { dagId: "publish_report", wait: true })
 */
export const triggerDag: Sensor<TriggerDagOptions, { runId: string }> = defineSensor({
  name: "triggerDag",
  pokeEvery: "1s",
  async poke({ dagId, params, date, wait = false }: TriggerDagOptions, ctx) {
    if (wait && dagId === ctx.dagId) {
      throw refusal(
        "task/waits-for-itself",
        `DAG "${dagId}" would wait for a run of its own, which may be queued behind it.`,
        "Leave out `wait`.",
      );
    }
    let run = await earlierRun(dagId, ctx);
    if (!run) {
      run = { runId: runIdFor(ctx, ctx.tryNumber), state: "queued" };
      await ctx.dags.trigger({ dagId, runId: run.runId, params, date });
      ctx.log.info(`Started run ${run.runId} of DAG ${dagId}`);
    }
    const { runId, state } = run;
    if (wait && state === "failed") throw otherFailed(`Run "${runId}" of DAG "${dagId}"`);
    return !wait || state === "success" ? { done: true, value: { runId } } : { done: false };
  },
});

/** Finds the run that this try started, or one from an earlier try that has not failed. */
async function earlierRun(
  dagId: string,
  ctx: TaskContext,
): Promise<{ runId: string; state: string } | undefined> {
  for (let tryNumber = ctx.tryNumber; tryNumber > 0; tryNumber--) {
    const runId = runIdFor(ctx, tryNumber);
    const state = await ctx.dags.state({ dagId, runId });
    if (state === "failed" && tryNumber < ctx.tryNumber) return undefined;
    if (state) return { runId, state };
  }
  return undefined;
}

function runIdFor(
  { dagId, runId, taskId, mapIndex, clearCount }: TaskContext,
  tryNumber: number,
): string {
  const origin = JSON.stringify([runId, taskId, mapIndex, clearCount, tryNumber]);
  return `triggered__${dagId}__${createHash("sha256").update(origin).digest("hex").slice(0, 16)}`;
}

function otherFailed(subject: string): MillraceError {
  return new MillraceError({
    code: "task/other-dag-failed",
    message: `${subject} failed.`,
    remedy: "Mend it there, then clear this task.",
    retryable: true,
  });
}
