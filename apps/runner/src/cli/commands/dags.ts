import { join } from "node:path";
import { counted, refusal } from "@millrace/core";
import { type Interval, nextInterval } from "@millrace/core/engine";
import type { Command } from "commander";
import { setPaused } from "../../actions/pause.ts";
import { isoTime } from "../../iso-time.ts";
import { BUNDLE_NAME } from "../../project/project.ts";
import type { Runner } from "../../runner.ts";
import { listLoadErrors } from "../../store/queries/dag-files.ts";
import { cursorOf, listDags } from "../../store/queries/dags.ts";
import { writeExport } from "../export-files.ts";
import { loadAllDags, loadDag, loadWorkingDag } from "../find-dag.ts";
import { parsePattern, wholeNumber } from "../inputs.ts";
import { mermaid } from "../mermaid.ts";
import { columnsOption, outputOption, type OutputOptions, printRows } from "../output.ts";
import { dagFields } from "../rows.ts";
import { withRunner } from "../session.ts";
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
    .action((options) => withRunner((runner) => list(runner, options)));

  dags
    .command("list-import-errors")
    .description("Show why files fail to load; exits 1 if any does")
    .option("-l, --local", localHelp)
    .addOption(outputOption())
    .action((options) => withRunner((runner) => listImportErrors(runner, options)));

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
      .action((dagId, options) => withRunner((runner) => pause(runner, dagId, verb, options)));
  }

  dags
    .command("next-execution <dag_id>")
    .description("Print when the next scheduled runs start")
    .option("-n, --num-executions <count>", "how many", wholeNumber(1, 10_000), 1)
    .action((dagId, { numExecutions }) =>
      withRunner((runner) => nextExecution(runner, dagId, numExecutions)),
    );

  dags
    .command("show <dag_id>")
    .description("Draw a DAG's graph as Mermaid text")
    .option("-s, --save <file>", "write it to a file", "-")
    .action((dagId, { save }) =>
      withRunner(async (runner) =>
        writeExport(
          save,
          `${mermaid((await loadWorkingDag(runner, dagId)).version.manifest)}\n`,
          "the graph",
        ),
      ),
    );
}

async function list(
  runner: Runner,
  options: OutputOptions & { local?: boolean; all?: boolean },
): Promise<void> {
  const { db } = runner.store;
  await loadAllDags(runner, { force: options.local });
  const dags = (await listDags(db)).filter(({ status }) => options.all || status === "active");
  await printRows(await Promise.all(dags.map((dag) => dagFields(runner, dag))), options, {
    brief: [
      "dag_id",
      "schedule",
      "is_paused",
      "owners",
      "relative_fileloc",
      ...(options.all ? (["status"] as const) : []),
    ],
    whenEmpty: `There are no DAGs in ${runner.project.dagsDir}. \`millrace init\` writes a first one.`,
  });
  const broken = new Set((await listLoadErrors(db)).map(({ path }) => path));
  if (broken.size > 0)
    warn(
      `${counted(broken.size, "file")} failed to load. See why with: millrace dags list-import-errors`,
    );
}

async function listImportErrors(
  runner: Runner,
  options: OutputOptions & { local?: boolean },
): Promise<void> {
  await loadAllDags(runner, { force: options.local });
  const { mask } = (await runner.vault.secrets()).masker;
  const errors = (await listLoadErrors(runner.store.db)).map((error) => ({
    ...error,
    message: mask(error.message),
  }));
  if (errors.length > 0) process.exitCode = 1;
  if (options.output === "table" && errors.length > 0) {
    return print(errors.map(loadErrorText).join("\n\n"));
  }
  const rows = errors.map(({ path, location, code, message, remedy }) => ({
    bundle_name: BUNDLE_NAME,
    filepath: join(runner.project.home, path),
    error: `${location}: ${message} ${remedy}`,
    code,
  }));
  await printRows(rows, options, { brief: ["filepath", "error"], whenEmpty: "Every file loads." });
}

async function pause(
  runner: Runner,
  name: string,
  verb: "pause" | "unpause",
  options: OutputOptions & { treatDagIdAsRegex?: boolean; yes?: boolean },
): Promise<void> {
  const dagIds = options.treatDagIdAsRegex
    ? await matchDags(runner, name)
    : [(await loadDag(runner, name)).dag.dag_id];
  if (options.treatDagIdAsRegex && !options.yes)
    await confirm(`This will ${verb} ${dagIds.join(", ")}. Go on?`);
  const rows = [];
  for (const dagId of dagIds)
    rows.push({
      dag_id: dagId,
      is_paused: (await setPaused(runner.store, dagId, verb === "pause")).is_paused === 1,
    });
  await printRows(rows, options);
}

async function matchDags(runner: Runner, pattern: string): Promise<string[]> {
  const expression = parsePattern(pattern);
  await loadAllDags(runner);
  const dagIds = (await listDags(runner.store.db))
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

async function nextExecution(runner: Runner, dagId: string, count: number): Promise<void> {
  const { dag, version } = await loadWorkingDag(runner, dagId);
  const now = await runner.store.now();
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
