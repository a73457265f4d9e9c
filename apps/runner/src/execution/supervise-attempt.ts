import { setTimeout as sleep } from "node:timers/promises";
import { MillraceError } from "@millrace/core";
import {
  type AttemptOutcome,
  type AttemptQueries,
  type Json,
  secretsOfConnection,
  secretsOfVariable,
  setLongTimeout,
  timedOut,
  toErrorRecord,
} from "@millrace/core/engine";
import type { Project } from "../project/project.ts";
import { runFilesDir } from "../project/run-files.ts";
import type { Vault } from "../secrets/vault.ts";
import type { LogLine } from "../store/queries/logs.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Store } from "../store/store.ts";
import type { Attempt, Report } from "./attempt.ts";
import type { ChildPool } from "./child-pool.ts";
import { maskOutcome, maskRendered, maskResult } from "./mask-report.ts";
import { listenersFor, TryLog } from "./try-log.ts";
import { blameUnseenFile } from "./unseen-files.ts";

export interface ExecutionTools {
  readonly project: Project;
  readonly store: Store;
  readonly vault: Vault;
  linkedBundle(bundleHash: string): Promise<string>;
}

export interface SuperviseOptions {
  readonly signal: AbortSignal;
  /** Gets each line, masked. */
  onLog(this: void, line: LogLine): void;
  queriesFor(this: void, version: Version): AttemptQueries;
  readonly filesDir?: string;
}

/** Runs an attempt in a child to its report, and never rejects. By then none of its code is running. */
export async function superviseAttempt(
  tools: ExecutionTools,
  pool: ChildPool,
  attempt: Attempt,
  options: SuperviseOptions,
): Promise<Omit<Report, "log">> {
  const { project, store, vault } = tools;
  const { timeoutMs, run, work } = attempt.request;
  const controller = new AbortController();
  const stop = (): void => controller.abort(options.signal.reason);
  options.signal.addEventListener("abort", stop);
  if (options.signal.aborted) stop();

  // The child times itself. This is for a task that never lets its timers run.
  let cancelTimeout = (): void => {};
  const timeOutAfter = (extraMs: number): void => {
    cancelTimeout();
    if (timeoutMs !== null)
      cancelTimeout = setLongTimeout(
        () => controller.abort(timedOut(timeoutMs)),
        timeoutMs + extraMs,
      );
  };

  const filesDir = options.filesDir ?? runFilesDir(project, { ...run, key: attempt.key.run });
  const inputs = work.kind === "try" && work.item !== null ? [work.item] : [];
  let log: TryLog | undefined;
  let rendered: Json | undefined;
  let pid: number | undefined;
  const outcome = await pool
    .use(async (child) => {
      pid = child.pid;
      const { version, bundle, secrets } = await store.readThroughStalls(async () => {
        const version = await store.version(attempt.version);
        return {
          version,
          bundle: await bundleFor(tools, attempt, version.bundleHash, options),
          secrets: await vault.secrets(),
        };
      });
      log = new TryLog(secrets, options.onLog);
      log.learn(secretsOfVariable("conf", JSON.stringify(run.conf)));
      timeOutAfter(project.loadTimeoutMs);
      return child.call(
        "attempt",
        { bundle, request: { ...attempt.request, run: { ...run, filesDir } } },
        {
          ...listenersFor(log),
          queries: observed(options.queriesFor(version), log, inputs),
          began: () => timeOutAfter(0),
          rendered: (shown) => (rendered = shown),
          signal: controller.signal,
        },
      );
    })
    .catch((error: unknown): AttemptOutcome => ({ kind: "failed", error: toErrorRecord(error) }));
  cancelTimeout();
  options.signal.removeEventListener("abort", stop);
  if (!log) return { attempt, outcome, pid };

  log.end();
  return {
    attempt,
    pid,
    outcome: maskOutcome(
      outcome.kind === "failed"
        ? { ...outcome, error: blameUnseenFile(outcome.error, inputs, filesDir) }
        : outcome,
      log,
      project.keepsPreviews,
    ),
    rendered: rendered && maskRendered(rendered, log),
    maskedResult: maskResult(outcome, log),
  };
}

/** Notes the values that a task reads, and its secrets: one stored a moment ago may not be known yet. */
function observed(queries: AttemptQueries, log: TryLog, inputs: string[]): AttemptQueries {
  return {
    ...queries,
    async result(taskId) {
      const result = await queries.result(taskId);
      for (const encoded of [result.value].flat()) if (encoded !== null) inputs.push(encoded);
      return result;
    },
    async connection(connId) {
      const connection = await queries.connection(connId);
      if (connection) log.learn(secretsOfConnection(connection));
      return connection;
    },
    async variable(key) {
      const value = await queries.variable(key);
      if (value !== undefined) log.learn(secretsOfVariable(key, value));
      return value;
    },
  };
}

const DISK_RETRY_MS = 500;

/** A full disk can refuse a new file while the database still has room. That must not fail the attempt. */
async function bundleFor(
  tools: ExecutionTools,
  attempt: Attempt,
  bundleHash: string,
  { signal, onLog }: SuperviseOptions,
): Promise<string> {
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
