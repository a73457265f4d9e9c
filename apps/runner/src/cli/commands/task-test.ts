import { setTimeout as sleep } from "node:timers/promises";
import { counted, formatDuration, refusal } from "@millrace/core";
import { type AttemptWork, isRecord, type Json } from "@millrace/core/engine";
import type { Command } from "commander";
import { resolveDagName } from "../../actions/load-dags.ts";
import { toldToStop } from "../../engine/running-attempts.ts";
import { warmUp } from "../../engine/service.ts";
import { prepareTaskTest, type TaskTestResult } from "../../engine/task-test.ts";
import { instanceName } from "../../instance-name.ts";
import type { Runner } from "../../runner.ts";
import { mapIndexOption, parseConf, parseJsonInput } from "../inputs.ts";
import { INTERRUPTED, onInterrupts } from "../interrupts.ts";
import { withRunner } from "../session.ts";
import { clip, errorText, indent, logText, tableText } from "../task-text.ts";
import { paint, print, printable, tell } from "../terminal.ts";

interface TaskTestOptions {
  readonly taskParams?: string;
  readonly mapIndex?: number;
}

export function addTaskTestCommands(tasks: Command): void {
  const declare = (verb: string, description: string): Command =>
    tasks
      .command(`${verb} <dag_id> <task_id>`)
      .argument("[date_or_run]", "the interval, or the run whose values it gets")
      .description(description)
      .option("-t, --task-params <json>", "the run's params")
      .addOption(mapIndexOption());

  declare("test", "Run one task once, and record nothing")
    .option("--env-vars <json>", "environment variables to set")
    .action((dagId, taskId, runOrDate, options) =>
      withRunner(
        (runner) => testTask(runner, "try", { dagId, taskId, runOrDate }, options),
        parseEnvVars(options.envVars ?? "{}"),
      ),
    );
  declare("render", "Show a task's options with their templates and handles resolved").action(
    (dagId, taskId, runOrDate, options) =>
      withRunner((runner) => testTask(runner, "render", { dagId, taskId, runOrDate }, options)),
  );
}

function parseEnvVars(text: string): NodeJS.ProcessEnv {
  const given = parseJsonInput(text, "--env-vars");
  if (isRecord(given))
    return Object.fromEntries(
      Object.entries(given).map(([name, value]) => [
        name,
        typeof value === "string" ? value : JSON.stringify(value),
      ]),
    );
  throw refusal(
    "cli/invalid-json",
    "--env-vars is not a JSON object.",
    `Write it like {"REGION": "eu"}.`,
  );
}

async function testTask(
  runner: Runner,
  kind: "try" | "render",
  target: { dagId: string; taskId: string; runOrDate?: string },
  options: TaskTestOptions,
): Promise<void> {
  const { taskId } = target;
  const conf = parseConf(options.taskParams);
  warmUp(runner);
  const dagId = await resolveDagName(runner, target.dagId);
  const test = await prepareTaskTest(runner, { ...target, dagId, conf });
  if (test.sourceRunId && test.task.upstream.length > 0)
    tell(`Values of upstream tasks come from run ${test.sourceRunId}.`);

  const controller = new AbortController();
  const { signal } = controller;
  const draining = new AbortController();
  onInterrupts(
    () => {
      tell("Letting the task finish. Press Ctrl-C again to stop now.");
      draining.abort();
    },
    () => controller.abort(toldToStop()),
  );
  const perform = (work: AttemptWork, mapIndex: number): Promise<TaskTestResult> =>
    test.perform(work, mapIndex, { signal, onLog: (line) => print(logText(line)) });

  let items: (readonly [number, string | null])[] = [[-1, null]];
  if (test.task.mapped) {
    const expansion = await perform({ kind: "expand" }, -1);
    if (expansion.outcome.kind !== "expanded") return show(runner, taskId, expansion);
    items = [...expansion.outcome.items.entries()];
    if (test.task.kind === "group") {
      print(
        `${paint("green", "✓")} ${taskId} is a mapped group of ${counted(items.length, "item")}`,
      );
      return;
    }
  }
  const wanted = items.filter(
    ([index]) => (options.mapIndex ?? -1) === -1 || index === options.mapIndex,
  );
  if (wanted.length === 0 && options.mapIndex !== undefined) {
    throw refusal(
      "task/unknown-instance",
      `Task "${taskId}" has no item ${options.mapIndex}.`,
      test.task.mapped
        ? `Its list has ${items.length} items, counted from 0.`
        : "It is not mapped, so leave out --map-index.",
    );
  }

  for (const [mapIndex, item] of wanted) {
    if (draining.signal.aborted) break;
    const work = { kind, item, waitingSince: Date.now() };
    let ended = await perform(work, mapIndex);
    while (ended.outcome.kind === "reschedule") {
      tell(`Not yet. Looking again in ${formatDuration(ended.outcome.delayMs)}.`);
      await sleep(Math.min(ended.outcome.delayMs, 3_600_000), undefined, {
        signal: draining.signal,
      }).catch(() => {});
      if (draining.signal.aborted) break;
      ended = await perform(work, mapIndex);
    }
    if (kind === "render" && ended.outcome.kind === "success") printOptions(ended.rendered);
    else show(runner, instanceName({ taskId, mapIndex }), ended);
  }
  if (draining.signal.aborted) process.exitCode = INTERRUPTED;
}

function show({ project }: Runner, name: string, { outcome, value }: TaskTestResult): void {
  if (outcome.kind === "skipped")
    print(`${paint("magenta", "-")} ${name} skipped: ${printable(outcome.reason)}`);
  if (outcome.kind === "failed") {
    tell(
      `${paint("red", "✗", process.stderr)} ${name} failed\n${indent(errorText(outcome.error))}`,
    );
    process.exitCode = 1;
  }
  if (outcome.kind === "wait") {
    const what = outcome.question
      ? `an answer to: ${printable(outcome.question.text)}`
      : "an event";
    print(`${paint("cyan", "…")} ${name} would now wait for ${what}`);
  }
  if (outcome.kind !== "success") return;
  print(
    `${paint("green", "✓")} ${name} succeeded${value === null || outcome.tables?.length ? "" : `: ${printable(clip(JSON.stringify(value), 2000))}`}`,
  );
  for (const table of outcome.tables ?? []) print(indent(tableText(table, project.home)));
}

function printOptions(rendered: Json = {}): void {
  const entries = Object.entries(rendered ?? {});
  if (entries.length === 0) tell("The task has no options or inputs.");
  for (const [name, value] of entries) {
    print(
      `${paint("bold", `# ${name}`)}\n${printable(typeof value === "string" ? value : JSON.stringify(value, null, 2))}\n`,
    );
  }
}
