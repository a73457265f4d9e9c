import { withCurrentSignal } from "../context/current-signal.ts";
import { standaloneScope } from "../attempt/standalone.ts";
import type { TaskContext } from "../context/context.ts";
import { type Operator, operatorSpecOf } from "../dag/operator.ts";
import { refusal } from "../errors.ts";
import { resolveValue } from "../refs/resolve.ts";
import type { Scope } from "../refs/scope.ts";
import type { Options } from "../refs/types.ts";
import { testQueries, type TestSettings } from "./test-queries.ts";

/** One use of a provider: an operator with its options, one poke of a sensor, or code with a hook. */
export type Trial<O = unknown> = TestSettings &
  (
    | { operator: Operator<O, unknown>; options: NoInfer<Options<O>>; run?: undefined }
    | { run: (ctx: TaskContext) => unknown }
  );

export type TrialEnd = { threw: true; error: unknown } | { threw: false; value: unknown };

export interface RunningTrial {
  /** This never rejects. The hooks are still open when it settles. */
  readonly ended: Promise<TrialEnd>;
  /** The lines are not masked. */
  readonly logs: readonly string[];
  /** These are the secrets that the work gave to `ctx.mask`. */
  readonly masked: readonly string[];
  abort(): void;
  close(): Promise<void>;
}

export function startTrial<O>(trial: Trial<O>): RunningTrial {
  const work = workOf(trial);
  const controller = new AbortController();
  const logs: string[] = [];
  const masked: string[] = [];
  const { scope, end } = standaloneScope(
    {
      queries: testQueries(trial),
      log: (_level, message) => logs.push(message),
      mask: (secret) => masked.push(secret),
    },
    controller.signal,
  );
  return {
    ended: withCurrentSignal(controller.signal, async () => work(scope)).then(
      (value) => ({ threw: false, value }),
      (error: unknown) => ({ threw: true, error }),
    ),
    logs,
    masked,
    abort: () => controller.abort(refusal("task/cancelled", "The check aborts the task.", "None.")),
    close: end,
  };
}

function workOf<O>(trial: Trial<O>): (scope: Scope) => unknown {
  if (trial.run) return ({ ctx }) => trial.run(ctx);
  const spec = operatorSpecOf(trial.operator);
  if (!spec || "resume" in spec) {
    throw refusal(
      "check/nothing-to-run",
      "The check was given neither an operator nor a function.",
      "Pass `operator` with `options`, or `run`.",
    );
  }
  return async (scope) => {
    const options = await resolveValue(trial.options, scope);
    return "run" in spec ? spec.run(options, scope.ctx) : spec.poke(options, scope.ctx);
  };
}
