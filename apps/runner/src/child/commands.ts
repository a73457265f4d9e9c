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
import { importDags } from "./import-dags.ts";
import type { InspectInput } from "./inspect.ts";
import { asOneTry } from "./leaks.ts";
import type { CallContext } from "./parent.ts";
import type { ProviderModules, TestInput } from "./providers.ts";
import { withUserFrames } from "./user-frames.ts";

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
  { parent, signal }: CallContext,
): Promise<AttemptOutcome> {
  const { bundle, request } = input;
  const dag = await dagIn(bundle, request.run.dagId);
  if (request.timeoutMs !== null) parent.send({ kind: "began" });
  let outcome = await asOneTry(async (hasEnded) => {
    // The runner times the try, and stops it.
    const ended = await runAttempt(
      dag,
      { ...request, timeoutMs: null },
      parent.hostFor(hasEnded),
      signal,
    );
    // A promise that the task dropped is reported as rejected only after this turn.
    await new Promise(setImmediate);
    return ended;
  });
  if (outcome.kind !== "failed" && signal.aborted)
    outcome = { kind: "failed", error: toErrorRecord(signal.reason) };
  if (outcome.kind !== "failed") return outcome;
  return { ...outcome, error: withUserFrames(outcome.error, dag.tasks.get(request.taskId)?.site) };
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
    return (await import("./inspect.ts")).inspectBundle(input, context.signal);
  },
  async describeProviders(input: ProviderModules) {
    return (await import("./providers.ts")).describeProviders(input);
  },
  async testConnection(input: TestInput, context: CallContext) {
    return (await import("./providers.ts")).testConnection(input, context);
  },
};

export type Commands = typeof commands;
