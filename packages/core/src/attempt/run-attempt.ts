import type { DagDefinition } from "../dag/definition.ts";
import { validateParams } from "../dag/params.ts";
import { requireUpstream } from "../dag/upstream.ts";
import { MillraceError, toErrorRecord } from "../errors.ts";
import { DEFAULT_OWNER } from "../plan/manifest.ts";
import { timetableIn } from "../schedule/dates.ts";
import { formatDuration } from "../time/duration.ts";
import { atMost, setLongTimeout } from "../time/long-timeout.ts";
import { createScope } from "./create-context.ts";
import { withCurrentSignal } from "../context/current-signal.ts";
import { createHookSet } from "./hooks.ts";
import { keepLineageOn } from "../context/lineage.ts";
import { LineageRecorder } from "./lineage-recorder.ts";
import { perform } from "./perform.ts";
import type { AttemptHost, AttemptOutcome, AttemptRequest } from "./protocol.ts";
import { readResult } from "./results.ts";
import { skipReasonOf } from "./skip.ts";
import { finishHeldWork } from "../context/unfinished-work.ts";
import { sourcesOfValues } from "./value-sources.ts";
import { decodeValue, encodeValue } from "./values.ts";

/** Aborted code gets this long to tidy up before its hooks are closed. */
const TIDY_UP_MS = 1000;
/** Closing the hooks may delay an outcome by this long. */
const CLOSE_MS = 10_000;

export function timedOut(timeoutMs: number): MillraceError {
  return new MillraceError({
    code: "task/timed-out",
    message: `The task timed out after ${formatDuration(timeoutMs)}.`,
    remedy: "Raise its `timeout`, or look in its log for where it was stuck.",
    retryable: true,
  });
}

/**
 * Runs one attempt to its outcome, and never rejects. After a timeout or `stop` the user's code may
 * still be running, and only ending the process is sure to end it.
 */
export async function runAttempt(
  dag: DagDefinition,
  request: AttemptRequest,
  host: AttemptHost,
  stop?: AbortSignal,
): Promise<AttemptOutcome> {
  const controller = new AbortController();
  const { signal } = controller;
  const onStop = (): void => controller.abort(stop?.reason);
  stop?.addEventListener("abort", onStop);
  if (stop?.aborted) onStop();
  const timeoutMs = request.timeoutMs ?? Infinity;
  const began = process.uptime();
  const cancelTimeout = setLongTimeout(() => controller.abort(timedOut(timeoutMs)), timeoutMs);
  const hooks = createHookSet(host);
  const isTry = request.work.kind === "try";
  const lineage = new LineageRecorder(request.run, {
    warn: (message) => host.log("warn", message),
    tell: isTry ? host.touched : undefined,
    sourcesOfValues: async (reads) =>
      isTry ? sourcesOfValues(dag, request.taskId, reads, host.queries) : [],
  });
  keepLineageOn(signal, lineage);

  const work = async (): Promise<AttemptOutcome> => {
    const scope = createScope({
      request,
      host,
      hooks,
      signal,
      lineage,
      params: await paramsOf(dag, request, host).catch((error: unknown) => {
        // Params that the schema refuses must not silence the alert about them.
        if (request.work.kind === "callback") return request.run.conf;
        throw error;
      }),
      timezone: timetableIn(dag.timetable, request.run.timezone).timezone,
      owner: dag.tasks.get(request.taskId)?.options.owner ?? DEFAULT_OWNER,
      result: resultReader(dag, request, host),
    });
    const performed = await perform(dag, request, scope, host);
    await finishHeldWork(signal);
    return performed;
  };
  const working = withCurrentSignal(signal, work).catch(outcomeOfThrow);
  const aborted = new Promise<undefined>((resolve) => {
    if (signal.aborted) resolve(undefined);
    signal.addEventListener("abort", () => resolve(undefined));
  });

  let outcome = await Promise.race([working, aborted]);
  cancelTimeout();
  stop?.removeEventListener("abort", onStop);
  // Code that never yields keeps the timer from firing.
  if ((process.uptime() - began) * 1000 > timeoutMs) controller.abort(timedOut(timeoutMs));
  if (!outcome || signal.aborted) {
    await atMost(TIDY_UP_MS, working);
    outcome = {
      kind: "failed",
      error: { ...toErrorRecord(signal.reason), stack: abortTrace(signal) },
    };
  }
  await hooks.closeAll(CLOSE_MS);
  const touched = isTry ? await lineage.collect() : undefined;
  return touched ? { ...outcome, lineage: touched } : outcome;
}

/** A timer's stack says nothing, but that of an uncaught error does. */
function abortTrace({ reason }: AbortSignal): string | undefined {
  return MillraceError.is(reason) && !reason.cause ? undefined : toErrorRecord(reason).stack;
}

function outcomeOfThrow(thrown: unknown): AttemptOutcome {
  const reason = skipReasonOf(thrown);
  return reason === undefined
    ? { kind: "failed", error: toErrorRecord(thrown) }
    : { kind: "skipped", reason };
}

// The first try to validate fixes the params, so a default such as "now" is one value for the run.
async function paramsOf(
  dag: DagDefinition,
  { run }: AttemptRequest,
  host: AttemptHost,
): Promise<unknown> {
  if (run.params !== null) return decodeValue(run.params);
  if (!dag.config.params) return run.conf;
  const encoded = encodeValue(await validateParams(dag, run.conf), "The run's params");
  return decodeValue(await host.queries.fixParams(encoded));
}

function resultReader(
  dag: DagDefinition,
  { taskId: readerId, mapIndex, work }: AttemptRequest,
  host: AttemptHost,
): (taskId: string) => Promise<unknown> {
  const read = new Map<string, Promise<unknown>>();
  const fetch = async (taskId: string): Promise<unknown> => {
    requireUpstream(dag, readerId, taskId);
    const group = dag.tasks.get(readerId)?.mappedGroup;
    if (taskId === group && "item" in work && work.item !== null) return decodeValue(work.item);
    if (group && dag.tasks.get(taskId)?.mappedGroup === group)
      return readResult(`${taskId}[${mapIndex}]`, await host.queries.result(taskId, mapIndex));
    return readResult(taskId, await host.queries.result(taskId));
  };
  return (taskId) => {
    const value = read.get(taskId) ?? fetch(taskId);
    read.set(taskId, value);
    return value;
  };
}
