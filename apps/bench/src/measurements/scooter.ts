import assert from "node:assert/strict";
import { createReadStream, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { openStore } from "../harness/database.ts";
import { sha256 } from "../harness/sha256.ts";
import { startProgram } from "../harness/programs.ts";
import { createProject, type Project } from "../harness/project.ts";
import { elapsedMs, median, repeat } from "../harness/timing.ts";
import { type Context, type Measurement, Skipped } from "../measurement.ts";
import { peerFile } from "./peers.ts";

const ROWS = 3_422_600;
const OUTPUTS = ["cleanscooter.csv", "may23-june3.csv"];

const example = (path: string): string =>
  fileURLToPath(import.meta.resolve(`@millrace/examples/${path}`));

/** The example's own DAG, on that many trips. */
async function scooterProject(context: Context, rows: number): Promise<Project> {
  const project = createProject(context, {
    "dags/clean-scooters.ts": readFileSync(example("dags/clean-scooters.ts"), "utf8"),
    "data/scooter.csv": "",
  });
  const make = [process.execPath, example("scripts/make-scooter.mjs"), String(rows), "1"];
  await startProgram(context, ["sh", "-c", '"$@" > data/scooter.csv', "sh", ...make], {
    cwd: project.home,
  }).succeeded();
  return project;
}

const runJob = (project: Project): Promise<number> =>
  elapsedMs(() => project.run("dags", "test", "Cleaning_Data"));

async function countLines(path: string, pattern = /./): Promise<number> {
  let count = 0;
  for await (const line of createInterface(createReadStream(path))) if (pattern.test(line)) count++;
  return count;
}

export const scooter: Measurement = {
  name: "scooter",
  summary: "The scooter example on 3,422,600 rows as a whole command, against pandas and polars",
  kind: "long",
  async run(context) {
    const { python } = context.options;
    if (!python) {
      throw new Skipped(
        "run `micromamba create -p DIR -c conda-forge pandas polars` and give --python DIR/bin/python.",
      );
    }
    const rows = context.sized(ROWS, 10);
    const project = await scooterProject(context, rows);
    const runPython = (library: string): Promise<number> =>
      elapsedMs(() =>
        startProgram(context, [
          python,
          peerFile("scooter.py"),
          library,
          project.path("data/scooter.csv"),
          project.path(library),
        ]).succeeded(),
      );

    const rounds = await repeat(context.sized(3), async () => ({
      ours: await runJob(project),
      polars: await runPython("polars"),
      pandas: await runPython("pandas"),
    }));
    for (const name of OUTPUTS) {
      const ours = await sha256(project.path(`data/${name}`));
      for (const library of ["polars", "pandas"])
        assert.equal(
          ours,
          await sha256(project.path(`${library}/${name}`)),
          `${name} differs from that of ${library}.`,
        );
    }
    const typical = (name: keyof (typeof rounds)[number]): number =>
      median(rounds.map((round) => round[name]));
    return [
      { label: `Millrace, ${rows} rows`, value: typical("ours"), unit: "ms" },
      { label: "polars", value: typical("polars"), unit: "ms" },
      { label: "pandas", value: typical("pandas"), unit: "ms" },
      {
        label: "time against polars",
        value: typical("ours") / typical("polars"),
        unit: "times",
        target: { atMost: 1.6 },
      },
      {
        label: "faster than pandas",
        value: typical("pandas") / typical("ours"),
        unit: "times",
        target: { atLeast: 6 },
      },
    ];
  },
};

/** A row of the input that starts from 23 May to 2 June. */
const IN_WINDOW = /^(?:[^,]*,){4}(?:5\/(?:2[3-9]|3[01])|6\/[12])\//;

export const scooterScaling: Measurement = {
  name: "scooter-scaling",
  summary: "The scooter example on 3,422,600 rows against a tenth of them",
  kind: "long",
  async run(context) {
    // Only the two transforms count, since the command's fixed start would flatter the ratio.
    async function transformsMs(rows: number): Promise<number> {
      const project = await scooterProject(context, rows);
      await repeat(context.sized(3), () => runJob(project));
      const kept = await countLines(project.path("data/scooter.csv"), IN_WINDOW);
      assert.equal(await countLines(project.path("data/cleanscooter.csv")), 1 + rows);
      assert.equal(await countLines(project.path("data/may23-june3.csv")), 1 + kept);
      const runs = await openStore(
        context,
        project,
      )<{ ms: number }>(`select sum(ended_at - started_at) as ms
        from task_try where task_id in ('cleaning_df', 'Filtering_df') group by run`);
      return median(runs.map(({ ms }) => ms));
    }
    const rows = context.sized(ROWS / 10, 10);
    const smallMs = await transformsMs(rows);
    const largeMs = await transformsMs(10 * rows);
    return [
      { label: `transforms, ${rows} rows`, value: smallMs, unit: "ms" },
      { label: `transforms, ${10 * rows} rows`, value: largeMs, unit: "ms" },
      {
        label: "cost of ten times the rows",
        value: largeMs / smallMs,
        unit: "times",
        target: { atMost: 12 },
      },
    ];
  },
};
