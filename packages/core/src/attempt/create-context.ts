import { mkdirSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { formatWithOptions } from "node:util";
import type { LogLevel, TaskContext } from "../context/context.ts";
import type { Lineage } from "../lineage/reporting.ts";
import { refusal } from "../errors.ts";
import { type Scope, scopeField } from "../refs/scope.ts";
import { strftime } from "../time/strftime.ts";
import type { HookSet } from "./hooks.ts";
import { PartReporter } from "./part-reporter.ts";
import type { AttemptHost, AttemptRequest } from "./protocol.ts";
import { readItems } from "./results.ts";
import { skip } from "./skip.ts";
import { createDagState, readPreviousSuccess } from "./dag-state.ts";

interface ContextParts {
  readonly request: Omit<AttemptRequest, "work" | "timeoutMs">;
  readonly host: AttemptHost;
  readonly hooks: HookSet;
  readonly signal: AbortSignal;
  readonly lineage: Lineage;
  readonly params: unknown;
  readonly timezone: string;
  readonly owner: string;
  result(this: void, taskId: string): Promise<unknown>;
}

// Long text stays whole and on one line, since a secret that was cut or wrapped cannot be masked.
const LOG_FORMAT = { depth: 6, breakLength: Infinity, maxStringLength: null };

/** The task's `ctx`, inside the scope that handles and templates read. */
export function createScope(parts: ContextParts): Scope {
  const { request, host, timezone } = parts;
  const { run, taskId, mapIndex, tryNumber, clearCount } = request;
  const { queries } = host;
  const logAt = (level: LogLevel) => (message: string, fields?: object) => {
    const shown = (fields === undefined ? [message] : [message, fields]).map((part) =>
      formatWithOptions(LOG_FORMAT, part),
    );
    host.log(level, shown.join(" "));
  };

  let made: PartReporter | undefined;
  const reporter = (): PartReporter => (made ??= new PartReporter(host, parts.hooks));
  const ctx: TaskContext = {
    dagId: run.dagId,
    runId: run.runId,
    ds: strftime(run.intervalStart, "%Y-%m-%d", timezone),
    dataIntervalStart: new Date(run.intervalStart),
    dataIntervalEnd: new Date(run.intervalEnd),
    taskId,
    mapIndex,
    tryNumber,
    clearCount,
    timezone,
    params: parts.params,
    signal: parts.signal,
    log: { debug: logAt("debug"), info: logAt("info"), warn: logAt("warn"), error: logAt("error") },
    dags: { trigger: queries.triggerDag, state: queries.dagState },
    state: createDagState(queries),
    parts: {
      report: (part) => reporter().report(part),
      log: (id, level, message) => reporter().log(id, level, message),
      earlier: () => reporter().earlier(),
      updateAssets: (id, assets) => reporter().updateAssets(id, assets),
    },
    lineage: parts.lineage,
    previousSuccess: () => readPreviousSuccess(queries),
    assetUpdates: async () =>
      (await queries.assetUpdates()).map(({ start, end, at, ...update }) => ({
        ...update,
        start: start === null ? null : new Date(start),
        end: end === null ? null : new Date(end),
        at: new Date(at),
      })),
    hook: (type, connId) => parts.hooks.open(type, connId, ctx),
    file: (name) => taskFile(request, name),
    format: (date, pattern) => strftime(date.getTime(), pattern, timezone),
    mask: (secret) => host.mask(secret),
    now: () => new Date(host.now()),
    startedAt: new Date(host.now()),
    skip,
  };
  const scope: Scope = {
    ctx,
    owner: parts.owner,
    runType: run.type,
    runAfter: new Date(run.runAfter),
    conf: run.conf,
    result: parts.result,
    items: async (taskId, field) => readItems(taskId, field, await queries.items(taskId, field)),
    variable: (name) => queries.variable(name),
    connection: (connId) => queries.connection(connId),
    dagProgress: (request) => queries.dagProgress(request),
    sqlFile: (path) => queries.sqlFile(path),
    atEnd: (close) => parts.hooks.atEnd(close),
  };
  scopeField.attach(ctx, scope);
  return scope;
}

/** The folder into which `ctx.file` points. It is made when it is first used. */
export function tryFolder({ run, taskId, mapIndex, tryNumber }: ContextParts["request"]): string {
  return resolve(run.filesDir, taskId, mapIndex < 0 ? "" : `item-${mapIndex}`, `try-${tryNumber}`);
}

function taskFile(request: ContextParts["request"], name: string): string {
  const folder = tryFolder(request);
  const path = join(folder, name);
  if (!path.startsWith(folder + sep)) {
    throw refusal(
      "task/invalid-file-name",
      `ctx.file(${JSON.stringify(name)}) would not lie inside the task's folder.`,
      'Give a plain name, such as "rows.parquet".',
    );
  }
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (cause) {
    throw refusal(
      "task/files-unwritable",
      `The folder ${dirname(path)} cannot be created (${(cause as NodeJS.ErrnoException).code}).`,
      "Make it writable, or point MILLRACE_FILES_DIR at a folder that is.",
      cause,
    );
  }
  return path;
}
