import type { Command } from "commander";
import { Engine } from "../../engine/engine.ts";
import type { Runner } from "../../runner.ts";
import { requireLoadedDag } from "../../runs/lookup.ts";
import { triggerRun } from "../../runs/manual-run.ts";
import { instanceName } from "../../scheduling/instance-name.ts";
import type { StoreEvent } from "../../store/events.ts";
import { listFiles } from "../../store/queries/dag-files.ts";
import { getRun, hasTestWork } from "../../store/queries/runs.ts";
import type { DagRow, Db, RunRow } from "../../store/schema/tables.ts";
import { whyRun } from "../../views/why.ts";
import { resolveDagName } from "../find-dag.ts";
import { matchTasks, parseConf, parseDate } from "../inputs.ts";
import { drainingText, INTERRUPTED, onInterrupts } from "../interrupts.ts";
import { rerunOnChange } from "../rerun.ts";
import { printSummary } from "../run-summary.ts";
import { userName, withRunner } from "../session.ts";
import { errorText, indent, logText, tableText, taskLine } from "../task-text.ts";
import { paint, print, printable, tell, warn } from "../terminal.ts";

interface TestOptions {
  readonly conf?: string;
  readonly dagfilePath?: string;
  readonly markSuccessPattern?: string;
}

export function addDagTestCommand(dags: Command): void {
  dags
    .command("test")
    .argument("<dag_id>", "a DAG's id, or the name of its file")
    .argument("[date]", "run the interval that starts at or contains this date")
    .description("Run a DAG here and now, with no scheduler, and show what it does")
    .option("-c, --conf <json>", "the run's params")
    .option("-f, --dagfile-path <file>", "the file that the DAG must come from")
    .option(
      "--mark-success-pattern <pattern>",
      "count these tasks as succeeded without running them",
    )
    .option("-w, --watch", "run it again whenever a DAG file changes")
    .action(async (name, date, options) => {
      const testOnce = async (): Promise<boolean> => {
        process.exitCode = await withRunner((runner) => testDag(runner, name, date, options));
        return process.exitCode !== INTERRUPTED;
      };
      await (options.watch ? rerunOnChange(testOnce) : testOnce());
    });
}

/** Resolves to the exit code. */
async function testDag(
  runner: Runner,
  name: string,
  dateText: string | undefined,
  options: TestOptions,
): Promise<number> {
  const { store, project } = runner;
  const conf = parseConf(options.conf);
  // It starts up while the files are read.
  runner.pool("tasks").grow(1);
  const dag = await requireLoadedDag(
    store.db,
    await resolveDagName(runner, name, options.dagfilePath),
  );
  await warnOfCopies(store.db, dag);
  const version = await store.version(dag.version);
  const date = parseDate(dateText, version, "The date");
  const assumeDone =
    options.markSuccessPattern === undefined ? [] : matchTasks(version, options.markSuccessPattern);

  const prefixFor = (dagId: string): string => (dagId === dag.dag_id ? "" : `${dagId}.`);
  let onIdle = (): void => {};
  const engine = await Engine.start(runner, {
    role: "test",
    notify: (_level, message) => warn(message),
    onLog: ({ request }, line) =>
      print(
        `  ${paint("dim", `${prefixFor(request.run.dagId)}${instanceName(request) || "run"} │`)} ${logText(line)}`,
      ),
    onIdle: () => onIdle(),
  });
  store.onEvent((event) => showEvent(event, prefixFor(event.dagId), project.home));

  let isInterrupted = false;
  let run: RunRow;
  const stopListening = onInterrupts(
    () => {
      tell(drainingText(engine.runningCount));
      isInterrupted = true;
      onIdle();
    },
    () => engine.stopTasks(),
  );
  try {
    run = await triggerRun(store, runner.validateParams, {
      dagId: dag.dag_id,
      conf,
      date,
      assumeDone,
      testOwner: engine.id,
      triggeredBy: userName(),
    });
    const explainWait = waitExplainer(runner, dag, run);
    while (!isInterrupted) {
      const idle = new Promise<void>((resolve) => (onIdle = resolve));
      if (!(await hasTestWork(store.db, run.test_owner as string))) break;
      await explainWait();
      await idle;
    }
  } finally {
    await engine.drain();
    stopListening();
  }

  run = await getRun(store.db, run.id);
  await printSummary(runner, run);
  if (run.state === "success") return 0;
  tell(
    isInterrupted
      ? `The test of ${dag.dag_id} was interrupted.`
      : `The test of ${dag.dag_id} failed.`,
  );
  return isInterrupted ? INTERRUPTED : 1;
}

/** Someone who copied a file and edits the copy would otherwise test the original unawares. */
async function warnOfCopies(db: Db, { dag_id, file }: DagRow): Promise<void> {
  for (const { path, declared } of await listFiles(db)) {
    if (path !== file && declared.some(({ id }) => id === dag_id))
      warn(
        `${path} declares "${dag_id}" too. This runs the one in ${file}; give the other another id.`,
      );
  }
}

function showEvent(event: StoreEvent, prefix: string, home: string): void {
  if (event.kind === "notice") return warn(printable(event.message));
  if (event.kind === "run")
    return event.state === "running"
      ? print(paint("bold", `${event.dagId} ${event.runId}`))
      : undefined;
  const line = taskLine(event, prefix);
  if (line) print(line);
  // The last try shows the whole error.
  const isRetried = event.state === "up_for_retry";
  if (event.error)
    print(indent(isRetried ? printable(event.error.message) : errorText(event.error)));
  for (const table of event.tables ?? []) print(indent(tableText(table, home)));
}

/** A test shares pools and limits with the scheduler, and would otherwise wait for them in silence. */
function waitExplainer({ store }: Runner, dag: DagRow, { id }: RunRow): () => Promise<void> {
  let told = "";
  return async () => {
    const run = await getRun(store.db, id);
    const { kind, sentence } = await whyRun(store, dag, run, await store.now());
    if (kind !== told && (kind === "pool-full" || kind === "dag-full")) warn(sentence);
    told = kind;
  };
}
