import { join, resolve } from "node:path";
import { counted, type Duration, parseDuration } from "@millrace/core";
import { parseInstant } from "@millrace/core/engine";
import { type Command, Option } from "commander";
import { backUp, keyNeededByBackup, spareKeyNeededByBackup } from "../../actions/backup.ts";
import { cleanDatabase } from "../../actions/clean.ts";
import { copyDatabase } from "../../actions/copy-store.ts";
import { isoTime } from "../../iso-time.ts";
import { readProject } from "../../project/project.ts";
import { STORE_FORMAT } from "../../views/installation.ts";
import { wholeNumber } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { cliActor, withRunner } from "../session.ts";
import { confirm, print, tell } from "../terminal.ts";
import { addChangeKeyCommand } from "./change-key.ts";

interface CleanOptions extends OutputOptions {
  readonly cleanBeforeTimestamp?: string;
  readonly olderThan?: Duration;
  readonly tables?: string;
  readonly batchSize?: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export function addDbCommands(db: Command): void {
  db.command("migrate")
    .description("Create the database or bring it up to date, as any other command also does")
    .action(() => withRunner(async () => print(`The database is at format ${STORE_FORMAT}.`)));

  const clean = db
    .command("clean")
    .description("Delete old runs with their logs and task files; their intervals do not run again")
    .addOption(
      new Option(
        "--clean-before-timestamp <date>",
        "runs that ended before this, in UTC unless it has an offset",
      ).conflicts("olderThan"),
    )
    .option("--older-than <duration>", "runs that ended longer ago than this, such as 90d")
    .addOption(
      new Option("-t, --tables <table>", "log keeps the runs and deletes only their logs").choices([
        "dag_run",
        "log",
      ]),
    )
    .option("--batch-size <runs>", "how many runs to delete at a time", wholeNumber(1, 500))
    .option("--skip-archive", "has no effect: nothing is archived, so use `db backup` first")
    .option("--dry-run", "only count")
    .option("-y, --yes", "do not ask first")
    .addOption(outputOption())
    .action((options: CleanOptions) => {
      if (!options.cleanBeforeTimestamp && !options.olderThan)
        clean.error("error: give --clean-before-timestamp or --older-than", { exitCode: 2 });
      return cleanUp(options);
    });

  db.command("copy [url]")
    .description("Copy a SQLite project's whole history to an unused Postgres database")
    .option("--to <url>", "the Postgres database (default: MILLRACE_DATABASE_URL)")
    .option("--from <file>", "a SQLite file, such as a backup (default: the project's)")
    .addOption(outputOption())
    .action((url: string | undefined, options) => copy(url ?? options.to, options));

  addChangeKeyCommand(db);

  db.command("backup [file]")
    .description("Copy the database to a new file; safe while Millrace runs")
    .action((file: string | undefined) =>
      withRunner(async (runner) => {
        const path = resolve(
          file ??
            join(
              runner.project.stateDir,
              "backups",
              `millrace-${new Date().toISOString().replace(/[:.]/g, "-")}.db`,
            ),
        );
        await backUp(runner, path);
        print(path);
        const key = await keyNeededByBackup(runner);
        if (key)
          tell(
            `Its results, confs, connections and variables can be read only with the key in ${key}. Keep a copy of that apart.`,
          );
        const spare = spareKeyNeededByBackup(runner);
        if (spare)
          tell(
            `The files that its DAGs read at load are encrypted with the key in ${spare}. Keep a copy of that apart.`,
          );
      }),
    );
}

async function cleanUp(options: CleanOptions): Promise<void> {
  const project = readProject(process.env);
  const { olderThan, cleanBeforeTimestamp = "" } = options;
  let age: { before: number } | { olderThanMs: number } = olderThan
    ? { olderThanMs: parseDuration(olderThan, "--older-than") }
    : { before: parseInstant(cleanBeforeTimestamp, "UTC", "--clean-before-timestamp") };
  const request = { onlyLogs: options.tables === "log", batchSize: options.batchSize };

  if (options.dryRun || !options.yes) {
    const { counts, before } = await cleanDatabase(project, { ...request, ...age, isDryRun: true });
    if (options.dryRun)
      return printCounts(counts, options).then(() => tell("Dry run: nothing was deleted."));
    await confirm(
      `Delete ${request.onlyLogs ? "the logs of the runs" : counted(counts.dag_run, "run")} that ended before ${isoTime(before)}?`,
    );
    age = { before };
  }
  const { counts, keptBytes } = await cleanDatabase(project, {
    ...request,
    ...age,
    actor: cliActor(),
  });
  await printCounts(counts, options);
  if (keptBytes > 0)
    tell(
      `The database keeps ${Math.ceil(keptBytes / 2 ** 20)} MiB for new runs, as there was no room to shrink it. To give that back to the disk, stop Millrace and clean again, with TMPDIR on a disk that has room for a copy.`,
    );
}

async function copy(
  given: string | undefined,
  options: OutputOptions & { from?: string },
): Promise<void> {
  const project = readProject(process.env);
  const { counts, key } = await copyDatabase(project, { from: options.from, to: given });
  await printCounts(counts, options);
  tell(
    `Copied. Set MILLRACE_DATABASE_URL to use it, and give every process the key in ${key} as MILLRACE_SECRET_KEY.`,
  );
}

function printCounts(counts: Record<string, number>, options: OutputOptions): Promise<void> {
  return printRows(
    Object.entries(counts).map(([table, count]) => ({ table, count })),
    options,
  );
}
