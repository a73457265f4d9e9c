import { dagField, runAttempt } from "../src/engine.ts";
import { bash, defineDag, jinja } from "../src/index.ts";
import { runDag } from "../src/testing/index.ts";
import { host, request } from "./attempt.ts";

/** Calls a tag on text that is known only at run time. Each § stands for a `${value}`. */
export function tagged(tag, text, ...values) {
  const parts = text.split("§");
  return tag(Object.assign(parts, { raw: parts }), ...values);
}

/** What `use` makes of an input inside a task. Throws the task's error. */
export async function inTask(input, use, { timezone = "UTC", ...options } = {}) {
  let result;
  const target = defineDag({ id: "report", schedule: "@daily", timezone }, (dag) => {
    dag.task("use", { input }, async (inputs, ctx) => {
      result = await use(inputs.input, ctx);
    });
  });
  const { error } = (await runDag(target, { dataIntervalStart: "2024-03-09", ...options })).task(
    "use",
  );
  if (error) throw error;
  return result;
}

export async function rendered(template, options) {
  return inTask(tagged(jinja, template), (text) => text, options);
}

/** Runs one bash task, and gives its state, logs and error with its value. */
export async function runBash(options, runOptions = {}, taskOptions = {}) {
  const target = defineDag({ id: "report", schedule: "@daily" }, (dag) =>
    dag.add("run", bash, options, taskOptions),
  );
  const run = await runDag(target, { dataIntervalStart: "2024-03-09", ...runOptions });
  const task = run.task("run");
  return { ...task, value: task.state === "success" ? run.outputs : undefined };
}

/** Runs one try as the runner does, and gives its outcome and the options that it reported. */
export async function attempt(operator, options, { kind = "try", log, connection, stop }) {
  const target = defineDag({ id: "report" }, (dag) => dag.add("run", operator, options));
  let shown;
  const outcome = await runAttempt(
    dagField.read(target),
    request({ taskId: "run", work: { kind, item: null } }),
    host({ connection: async () => connection }, { log, rendered: (json) => (shown = json) }),
    stop,
  );
  return { outcome, shown };
}
