import { refusal } from "@millrace/core";
import {
  type AttemptOutcome,
  type AttemptRequest,
  type DagDefinition,
  encodeValue,
  runAttempt,
  toErrorRecord,
  validateParams,
} from "@millrace/core/engine";
import { importDags, tooManyModules } from "./import-dags.ts";
import type { InspectInput } from "./inspect.ts";
import type { CallContext } from "./parent.ts";
import type { ProviderModules, TestInput } from "./providers.ts";

async function dagIn(bundle: string, dagId: string): Promise<DagDefinition> {
  const dag = (await importDags(bundle)).find(({ config }) => config.id === dagId);
  if (dag) return dag;
  throw refusal(
    "dag/not-repeatable",
    `The file of DAG "${dagId}" no longer declares it when it is loaded again.`,
    "Make the file declare the same DAGs every time, and on every machine.",
  );
}

async function attempt(
  input: { bundle: string; request: AttemptRequest },
  { parent, signal, recycle }: CallContext,
): Promise<AttemptOutcome> {
  const { bundle, request } = input;
  const dag = await dagIn(bundle, request.run.dagId);
  if (request.timeoutMs !== null) parent.send({ kind: "began" });
  const outcome = await runAttempt(
    dag,
    request,
    {
      queries: parent.queries,
      log: (level, message) => parent.write(["log", level, message]),
      mask: (secret) => parent.write(["mask", secret]),
      rendered: (options) => parent.send({ kind: "rendered", options }),
      now: Date.now,
    },
    signal,
  );
  // After a timeout the task's code may still be running.
  if (tooManyModules() || (outcome.kind === "failed" && outcome.error.code === "task/timed-out"))
    recycle();
  if (outcome.kind !== "failed") {
    await new Promise(setImmediate);
    return signal.aborted ? { kind: "failed", error: toErrorRecord(signal.reason) } : outcome;
  }
  const site = toErrorRecord(
    Object.assign(new Error(), { stack: dag.tasks.get(request.taskId)?.site.stack }),
  ).stack;
  return {
    ...outcome,
    error: {
      ...outcome.error,
      stack: [outcome.error.stack, site && `Declared:\n${site}`].filter(Boolean).join("\n"),
    },
  };
}

async function params(input: { bundle: string; dagId: string; conf: unknown }): Promise<string> {
  return encodeValue(
    await validateParams(await dagIn(input.bundle, input.dagId), input.conf),
    "The run's params",
  );
}

/** All that the runner can ask of a child. What only the loader or a person asks for is imported then. */
export const commands = {
  attempt,
  params,
  async inspect(input: InspectInput, context: CallContext) {
    const found = await (await import("./inspect.ts")).inspectBundle(input, context.signal);
    if (tooManyModules() || "error" in found) context.recycle();
    return found;
  },
  async describeProviders(input: ProviderModules) {
    return (await import("./providers.ts")).describeProviders(input);
  },
  async testConnection(input: TestInput, context: CallContext) {
    return (await import("./providers.ts")).testConnection(input, context);
  },
};

export type Commands = typeof commands;
