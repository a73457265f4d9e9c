import { join } from "node:path";
import { counted, refusal } from "@millrace/core";
import { type Interval, nextInterval } from "@millrace/core/engine";
import type { Command } from "commander";
import { isoTime } from "../../iso-time.ts";
import { BUNDLE_NAME } from "../../project/project.ts";
import type { Runtime } from "../../runtime.ts";
import { setPaused } from "../../services/pause.ts";
import { listLoadErrors } from "../../store/dag-files.ts";
import { cursorOf, listDags } from "../../store/dags.ts";
import { writeExport } from "../export-files.ts";
import { loadAllDags, loadDag, loadWorkingDag } from "../find-dag.ts";
import { parsePattern, wholeNumber } from "../inputs.ts";
import { mermaid } from "../mermaid.ts";
import { columnsOption, outputOption, type OutputOptions, printRows } from "../output.ts";
import { dagFields } from "../rows.ts";
import { withRuntime } from "../session.ts";
import { loadErrorText } from "../task-text.ts";
import { confirm, print, tell, warn } from "../terminal.ts";

export function addDagCommands(dags: Command): void {
  const localHelp = "load every file again, changed or not";
  dags
    .command("list")
    .description("List the DAGs")
    .option("-l, --local", localHelp)
    .option("-a, --all", "include DAGs whose file is broken or gone")
    .addOption(columnsOption())
    .addOption(outputOption())
    .action((options) => withRuntime((runtime) => list(runtime, options)));

  dags
    .command("list-import-errors")
    .description("Show why files fail to load; exits 1 if any does")
    .option("-l, --local", localHelp)
    .addOption(outputOption())
    .action((options) => withRuntime((runtime) => listImportErrors(runtime, options)));

  for (const [verb, description] of [
    ["pause", "Stop a DAG's schedule; runs under way go on, and manual runs still start"],
    ["unpause", "Switch a DAG's schedule on"],
  ] as const) {
    dags
      .command(`${verb} <dag_id>`)
      .description(description)
      .option("--treat-dag-id-as-regex", "take every DAG whose id the pattern finds")
      .option("-y, --yes", "do not ask first")
      .addOption(outputOption())
      .action((dagId, options) => withRuntime((runtime) => pause(runtime, dagId, verb, options)));
  }

  dags
    .command("next-execution <dag_id>")
    .description("Print when the next scheduled runs start")
    .option("-n, --num-executions <count>", "how many", wholeNumber(1, 10_000), 1)
    .action((dagId, { numExecutions }) =>
      withRuntime((runtime) => nextExecution(runtime, dagId, numExecutions)),
    );

  dags
    .command("show <dag_id>")
    .description("Draw a DAG's graph as Mermaid text")
    .option("-s, --save <file>", "write it to a file", "-")
    .action((dagId, { save }) =>
      withRuntime(async (runtime) =>
        writeExport(
          save,
          `${mermaid((await loadWorkingDag(runtime, dagId)).version.manifest)}\n`,
          "the graph",
        ),
      ),
    );
}

async function list(
  runtime: Runtime,
  options: OutputOptions & { local?: boolean; all?: boolean },
): Promise<void> {
  const { db } = runtime.store;
  await loadAllDags(runtime, { force: options.local });
  const dags = (await listDags(db)).filter(({ status }) => options.all || status === "active");
  await printRows(await Promise.all(dags.map((dag) => dagFields(runtime, dag))), options, {
    brief: [
      "dag_id",
      "schedule",
      "is_paused",
      "owners",
      "relative_fileloc",
      ...(options.all ? (["status"] as const) : []),
    ],
    whenEmpty: `There are no DAGs in ${runtime.project.dagsDir}. \`millrace init\` writes a first one.`,
  });
  const broken = new Set((await listLoadErrors(db)).map(({ path }) => path));
  if (broken.size > 0)
    warn(
      `${counted(broken.size, "file")} failed to load. See why with: millrace dags list-import-errors`,
    );
}

async function listImportErrors(
  runtime: Runtime,
  options: OutputOptions & { local?: boolean },
): Promise<void> {
  await loadAllDags(runtime, { force: options.local });
  const { mask } = (await runtime.vault.secrets()).masker;
  const errors = (await listLoadErrors(runtime.store.db)).map((error) => ({
    ...error,
    message: mask(error.message),
  }));
  if (errors.length > 0) process.exitCode = 1;
  if (options.output === "table" && errors.length > 0) {
    return print(errors.map(loadErrorText).join("\n\n"));
  }
  const rows = errors.map(({ path, location, code, message, remedy }) => ({
    bundle_name: BUNDLE_NAME,
    filepath: join(runtime.project.home, path),
    error: `${location}: ${message} ${remedy}`,
    code,
  }));
  await printRows(rows, options, { brief: ["filepath", "error"], whenEmpty: "Every file loads." });
}

async function pause(
  runtime: Runtime,
  name: string,
  verb: "pause" | "unpause",
  options: OutputOptions & { treatDagIdAsRegex?: boolean; yes?: boolean },
): Promise<void> {
  const dagIds = options.treatDagIdAsRegex
    ? await matchDags(runtime, name)
    : [(await loadDag(runtime, name)).dag.dag_id];
  if (options.treatDagIdAsRegex && !options.yes)
    await confirm(`This will ${verb} ${dagIds.join(", ")}. Go on?`);
  const rows = [];
  for (const dagId of dagIds)
    rows.push({
      dag_id: dagId,
      is_paused: (await setPaused(runtime.store, dagId, verb === "pause")).is_paused === 1,
    });
  await printRows(rows, options);
}

async function matchDags(runtime: Runtime, pattern: string): Promise<string[]> {
  const expression = parsePattern(pattern);
  await loadAllDags(runtime);
  const dagIds = (await listDags(runtime.store.db))
    .filter((dag) => dag.status !== "missing" && expression.test(dag.dag_id))
    .map((dag) => dag.dag_id);
  if (dagIds.length === 0)
    throw refusal(
      "dag/unknown",
      `No DAG's id matches ${pattern}.`,
      "List the DAGs with: millrace dags list",
    );
  return dagIds;
}

async function nextExecution(runtime: Runtime, dagId: string, count: number): Promise<void> {
  const { dag, version } = await loadWorkingDag(runtime, dagId);
  const now = await runtime.store.now();
  let last: Interval | null = cursorOf(dag);
  for (let printed = 0; printed < count; printed++) {
    last = nextInterval(version.manifest.timetable, last, now);
    if (!last)
      return tell(
        `DAG "${dagId}" has no ${printed > 0 ? "further " : ""}run that time would start.`,
      );
    print(isoTime(last.end));
  }
  if (dag.is_paused)
    warn(`DAG "${dagId}" is paused. Switch it on with: millrace dags unpause ${dagId}`);
}
