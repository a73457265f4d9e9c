import { setTimeout as sleep } from "node:timers/promises";
import { MillraceError } from "@millrace/core";
import {
  type AttemptOutcome,
  type AttemptQueries,
  finishLineage,
  type Json,
  NODE_RUNTIME,
  secretsOfConnection,
  secretsOfVariable,
  timedOut,
  type TryLineage,
} from "@millrace/core/engine";
import { briefError } from "../brief-error.ts";
import type { BundleInput } from "../child/import-dags.ts";
import { outcomes } from "../child/messages.ts";
import { protocolLimits } from "../child/protocol.ts";
import { versionFor } from "./project-callbacks.ts";
import type { Project } from "../project/project.ts";
import { runFilesDir } from "../project/run-files.ts";
import type { Vault } from "../secrets/vault.ts";
import type { LogLine } from "../store/queries/logs.ts";
import type { TryKey } from "../store/queries/tries.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Store } from "../store/store.ts";
import { answerQuery } from "./answer-query.ts";
import type { Attempt, Report } from "./attempt.ts";
import { ChildError } from "./child-errors.ts";
import type { Binding, ChildPool } from "./child-pool.ts";
import type { Child } from "./child-process.ts";
import { AttemptFiles } from "./files/attempt-files.ts";
import type { FileStore } from "./files/file-store.ts";
import type { Guardian } from "./guardian.ts";
import { LineageSoFar } from "./lineage-so-far.ts";
import { maskOutcome, maskParts, maskRendered, maskResult } from "./mask-report.ts";
import { PausableTimers } from "./pausable-timers.ts";
import { TryLog } from "./try-log.ts";
import { blameUnseenFile, namesRunFile } from "./unseen-files.ts";

export interface ExecutionTools {
  readonly project: Project;
  readonly store: Store;
  readonly vault: Vault;
  readonly guardian: Guardian;
  readonly files?: FileStore;
  linkedBundle(bundleHash: string): Promise<BundleInput>;
  logBytes(key: TryKey): Promise<number>;
}

export interface SuperviseOptions {
  readonly signal: AbortSignal;
  /** Receives each log line, masked. */
  onLog(this: void, line: LogLine): void;
  queriesFor(this: void, version: Version, log: TryLog): AttemptQueries;
  /** Stores what a running try has read and written so far, masked. */
  keepLineage?(this: void, lineage: TryLineage): Promise<void>;
  readonly filesDir?: string;
}

/** A try that prints fast waits this long after each burst, so that its lines do not pile up in memory. */
const HOLD_OUTPUT_MS = 50;

/** Runs an attempt in a child to its report, and never rejects. By then none of its code is running. */
export async function superviseAttempt(
  tools: ExecutionTools,
  pool: ChildPool<Child>,
  attempt: Attempt,
  options: SuperviseOptions,
): Promise<Omit<Report, "log">> {
  const { store } = tools;
  const files = tools.files && new AttemptFiles(tools.files, attempt, options);
  try {
    const own = await store.readThroughStalls(() => store.version(attempt.version));
    const version = versionFor(attempt.request, own);
    return await pool.use(bindingOf(version), (child) =>
      runInChild(tools, child, attempt, version, options, files),
    );
  } catch (error) {
    return { attempt, outcome: { kind: "failed", error: briefError(error) } };
  } finally {
    if (files) await files.close();
  }
}

export function bindingOf({ manifest, bundleHash }: Version): Binding {
  return { runtime: manifest.runtime, bundleHash };
}

async function runInChild(
  tools: ExecutionTools,
  child: Child,
  attempt: Attempt,
  version: Version,
  options: SuperviseOptions,
  files: AttemptFiles | undefined,
): Promise<Omit<Report, "log">> {
  const { project, store, vault } = tools;
  // Only in Node does a try have a folder of its own.
  const { request, results } = files
    ? await files.open(version.manifest.runtime === NODE_RUNTIME)
    : attempt;
  const { timeoutMs, run, work, taskId } = request;
  const continuesLog = attempt.resumesTry || work.kind === "callback";
  const { bundle, secrets, storedBytes } = await store.readThroughStalls(async () => ({
    bundle: await bundleFor(tools, attempt, version.bundleHash, options),
    secrets: await vault.secrets(),
    storedBytes: continuesLog ? await tools.logBytes(attempt.key) : 0,
  }));
  const log = new TryLog(secrets, child.secrets, {
    line: options.onLog,
    burst: () => child.holdOutput(HOLD_OUTPUT_MS),
    storedBytes,
  });
  const conf = JSON.stringify(run.conf);
  if (conf !== "{}") log.learn(secretsOfVariable("conf", conf));

  const filesDir =
    (files ?? options).filesDir ??
    runFilesDir(project, { dagId: run.dagId, runId: run.runId, key: attempt.key.run });
  const inputs = new Set<string>();
  const noteInput = (encoded: string | null): void => {
    if (encoded !== null && namesRunFile(encoded, filesDir)) inputs.add(encoded);
  };
  if (work.kind === "try") noteInput(work.item);
  for (const [, encoded] of results ?? []) noteInput(encoded);
  const timers = new PausableTimers(tools.guardian.timers);
  // Most attempts ask for nothing.
  let queries: AttemptQueries | undefined;
  const makeQueries = (): AttemptQueries => {
    const answers = options.queriesFor(version, log);
    const all = observed(files?.around(answers) ?? answers, vault, log, noteInput);
    return timeoutMs === null ? all : untimedWhenStalled(all, timers);
  };
  const isPoke = work.kind === "try" && version.graph.tasks.get(taskId)?.kind === "sensor";

  // The runner alone times a try, since the child cannot know for how long it was paused.
  let cancelTimeout = (): void => {};
  const timeOutAfter = (extraMs: number): void => {
    cancelTimeout();
    if (timeoutMs !== null)
      cancelTimeout = timers.after(timeoutMs + extraMs, () => timeout?.abort(timedOut(timeoutMs)));
  };
  const timeout = timeoutMs === null ? undefined : new AbortController();
  const stop = (): void => timeout?.abort(options.signal.reason);
  if (timeout) options.signal.addEventListener("abort", stop);
  if (options.signal.aborted) stop();
  timeOutAfter(project.loadTimeoutMs);

  const finished = (lineage: TryLineage): TryLineage =>
    finishLineage(files?.shown(lineage) ?? lineage, log.mask);
  const soFar = new LineageSoFar(async (lineage) => {
    // If this fails, the report still brings it all.
    await options.keepLineage?.(finished(lineage)).catch(() => {});
  });
  let rendered: Json | undefined;
  let outcome = await child
    .call(
      "attempt",
      {
        results,
        request: { ...request, run: { filesDir, ...run } },
        ...bundle,
      },
      {
        result: outcomes[isPoke ? "poke" : work.kind],
        maxMessageBytes: work.kind === "expand" ? protocolLimits.expansionBytes : undefined,
        log,
        answer: async (name, args) => answerQuery((queries ??= makeQueries()), name, args),
        began: () => timeOutAfter(0),
        rendered: (shown) => (rendered = files?.shown(shown) ?? shown),
        touched: work.kind === "try" ? (record) => soFar.add(record) : undefined,
        signal: timeout?.signal ?? options.signal,
      },
    )
    .catch(
      (error: unknown): AttemptOutcome => ({
        kind: "failed",
        error: error instanceof ChildError ? error.record : briefError(error),
      }),
    );
  cancelTimeout();
  if (timeout) options.signal.removeEventListener("abort", stop);
  log.endAll();

  if (outcome.kind === "failed") {
    const where = { runFolder: filesDir, hasOtherMachines: !files && store.dialect === "postgres" };
    outcome = { ...outcome, error: blameUnseenFile(outcome.error, inputs, where) };
  }
  const told = soFar.end();
  const { lineage = told, ...ended } = outcome;
  const ending = files ? await files.store(ended) : ended;
  return {
    attempt,
    pid: child.pid,
    lineage: lineage && finished(lineage),
    outcome: maskOutcome(ending, log, project.keepsPreviews),
    rendered: rendered && maskRendered(rendered, log),
    maskedResult: maskResult(ending, log),
  };
}

/** Wraps the queries to note the values and secrets that a task reads. A new secret may be unknown. */
export function observed(
  queries: AttemptQueries,
  vault: Vault,
  log: TryLog,
  noteInput: (encoded: string | null) => void = () => {},
): AttemptQueries {
  return {
    ...queries,
    reportParts: (batch) => queries.reportParts(maskParts(batch, log)),
    async items(taskId, field) {
      const stored = await queries.items(taskId, field);
      if (field !== "error") for (const { value } of stored.items ?? []) noteInput(value);
      return stored;
    },
    async result(taskId, mapIndex) {
      const result = await queries.result(taskId, mapIndex);
      for (const encoded of [result.value].flat()) noteInput(encoded);
      return result;
    },
    async connection(connId) {
      const connection = await queries.connection(connId);
      if (connection) log.learn(secretsOfConnection(connection));
      return connection;
    },
    async variable(key) {
      const value = await queries.variable(key);
      if (value !== undefined) log.learn(vault.secretsOfVariable(key, value));
      return value;
    },
  };
}

/** A query that takes longer than this is taken to wait for the database. */
const STALLED_MS = 1000;

/** Keeps a try from timing out because the database holds up its queries. */
function untimedWhenStalled(queries: AttemptQueries, timers: PausableTimers): AttemptQueries {
  const untimed =
    (query: (...args: unknown[]) => Promise<unknown>) =>
    (...args: unknown[]): Promise<unknown> => {
      let end = timers.after(STALLED_MS, () => (end = timers.pause()));
      return query(...args).finally(() => end());
    };
  return Object.fromEntries(
    Object.entries(queries).map(([name, query]) => [name, untimed(query)]),
  ) as unknown as AttemptQueries;
}

const DISK_RETRY_MS = 500;

/** A full disk can refuse a new file while the database still has room. That must not fail the attempt. */
async function bundleFor(
  tools: ExecutionTools,
  attempt: Attempt,
  bundleHash: string,
  { signal, onLog }: SuperviseOptions,
): Promise<BundleInput> {
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await tools.linkedBundle(bundleHash);
    } catch (error) {
      if (attempt.isTest || !MillraceError.is(error) || error.code !== "project/unwritable")
        throw error;
      if (isFirst)
        onLog([Date.now(), "warn", `It waits to begin. ${error.message} ${error.remedy}`]);
      await sleep(DISK_RETRY_MS);
      signal.throwIfAborted();
    }
  }
}
