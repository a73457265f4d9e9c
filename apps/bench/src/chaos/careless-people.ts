import { renameSync, rmSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createProject } from "../harness/project.ts";
import { dagFile, type Neighbour, trigger } from "./neighbour.ts";
import { CONFIG, ENDLESS, WORKLOAD, workloadCode, workloadFiles } from "./workload.ts";

/** The DAG of the backfill. Its runs are not waited for. */
export const HISTORY = "history";
const HISTORY_FROM = "2020-01-01";
/** A scheduler notices a change of its files within two seconds. */
const NOTICED_MS = 3000;

const draft = workloadCode(ENDLESS, { isDraft: true });

const packageFiles = (edition: number): Record<string, string> => ({
  "node_modules/rates/index.js": `exports.edition = ${edition};`,
  "node_modules/rates/package.json": JSON.stringify({ name: "rates", version: `1.0.${edition}` }),
});

export const CARELESS_PEOPLE: readonly Neighbour[] = [
  {
    name: "a large backfill and clear",
    times: 3,
    files: () =>
      dagFile(
        HISTORY,
        `for (const index of range(10)) dag.task("t" + index, {}, () => sleep(50), patient);`,
        {
          config: `schedule: "@hourly", startDate: "${HISTORY_FROM}", endDate: "2023-01-01", maxActiveRuns: 2, maxActiveTasks: 1, pausedOnCreation: false`,
        },
      ),
    async act({ project, context }, turn) {
      const hours = context.sized(20_000, 5000) - 1;
      const to = new Date(Date.parse(HISTORY_FROM) + hours * 3_600_000).toISOString();
      const range = ["--from-date", HISTORY_FROM, "--to-date", to];
      if (turn === 1) await project.run("backfill", "create", "--dag-id", HISTORY, ...range);
      await sleep(1000);
      await project.run("tasks", "clear", HISTORY, "-s", HISTORY_FROM, "-e", to, "--yes");
    },
  },
  {
    name: "a command from another checkout",
    times: 4,
    async act({ project, context }) {
      const settings = Object.entries(project.env).filter(([name]) =>
        /^MILLRACE_(?!HOME)/.test(name),
      ) as [string, string][];
      const files = { ...workloadFiles(false), [WORKLOAD]: draft };
      const checkout = createProject(context, files, Object.fromEntries(settings));
      if (!project.env.MILLRACE_DATABASE_URL)
        symlinkSync(project.path(".millrace"), checkout.path(".millrace"));
      await checkout.run("dags", "list");
    },
  },
  {
    name: "an edited file that is read at load",
    times: 4,
    async act({ project, expectEntry }, edition) {
      project.write(`${CONFIG}.new`, JSON.stringify({ edition }));
      renameSync(project.path(`${CONFIG}.new`), project.path(CONFIG));
      await expectEntry(
        "a run to use the edited file",
        ({ event, dagId }) => event === `edition-${edition}` && dagId.startsWith("load_"),
      );
    },
  },
  {
    name: "a package upgrade",
    times: 2,
    files: () => ({
      ...packageFiles(0),
      ...dagFile(
        "upgrade",
        `// Each item ends its process, so each loads the package anew.
        dag.task("use", { index: each(range(6)) }, async (_, ctx) => { note("edition-" + edition, nameOf(ctx)); setInterval(() => {}, 1000); await sleep(200); }, { concurrency: 1 });`,
        { top: 'import { edition } from "rates";', config: "maxActiveRuns: 2" },
      ),
    }),
    async act(scene, turn) {
      const { project, expectEntry } = scene;
      const runs = (what: string, edition: number, run: number): Promise<unknown> =>
        Promise.all([
          expectEntry(
            what,
            ({ event, dagId, runId }) =>
              `${event} ${dagId} ${runId}` === `edition-${edition} upgrade ${run}`,
          ),
          trigger(scene, "upgrade", run),
        ]);
      await runs("a run on the old package", turn - 1, 2 * turn);
      for (const [path, text] of Object.entries(packageFiles(turn))) project.write(path, text);
      await sleep(NOTICED_MS);
      await runs("a run on the upgraded package", turn, 2 * turn + 1);
    },
  },
  {
    name: "a file that vanishes beside a stale copy",
    times: 2,
    removesWorkload: true,
    async act({ project }) {
      project.write("dags/chaos_old.ts", draft);
      // A copy that appears as the file goes would be the file itself, moved.
      await sleep(NOTICED_MS);
      renameSync(project.path(WORKLOAD), project.path("away"));
      await sleep(NOTICED_MS);
      renameSync(project.path("away"), project.path(WORKLOAD));
      await sleep(NOTICED_MS);
      rmSync(project.path("dags/chaos_old.ts"));
    },
  },
  {
    name: "a command inside a task",
    times: 3,
    files: () =>
      dagFile(
        "cursor",
        `// With the queue's setting, the command would refuse for that reason alone.
        dag.add("save", bash, { env: { MILLRACE_EXECUTOR: "local" }, command: sh\`"{{ dag_run.conf.node }}" "{{ dag_run.conf.command }}" variables set cursor "$MILLRACE_CTX_DAG_RUN_ID"\` });`,
      ),
    async act({ project }, turn) {
      const conf = JSON.stringify({ node: process.execPath, command: project.command });
      const run = ["dags", "trigger", "cursor", "--run-id", String(turn), "--conf", conf, "--wait"];
      const refusal = await project.run(...run).then(
        () => undefined,
        () => project.run("tasks", "logs", "cursor", "save"),
      );
      if (refusal?.includes("MILLRACE_DATABASE_URL")) return;
      const stored = await project.run("variables", "get", "cursor").catch(() => "nothing");
      if (stored.trim() !== String(turn))
        throw new Error(
          `It neither set the variable in the task's database nor refused. ${refusal ?? ""}`,
        );
    },
  },
  {
    name: "db clean",
    times: 3,
    async act({ project, saveFailures }) {
      // The margin keeps every try that fails from now on out of the command's reach.
      const before = new Date(Date.now() - 1000).toISOString();
      await saveFailures();
      await project.run("db", "clean", "--clean-before-timestamp", before, "--yes");
    },
  },
];
