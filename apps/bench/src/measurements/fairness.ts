import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { openPostgres, openStore } from "../harness/database.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { startService } from "../harness/services.ts";
import { percentile, repeat, until } from "../harness/timing.ts";
import type { Context, Figure, Measurement } from "../measurement.ts";

const ROUNDS = 5;

const dagFile = (id: string, body: string): string => `
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineDag, defineSensor, each } from "@millrace/core";
const never = (ms) => defineSensor({ name: "never", pokeEvery: "1s", poke: () => sleep(ms, { done: false }) });
const many = (count) => Array.from({ length: count }, (_, index) => index);
export default defineDag({ id: "${id}" }, (dag) => { ${body} });`;

/** DAGs that always have more ready than there are slots. `sensors` of their tasks must each get a turn. */
function floods({
  sized,
}: Context): { id: string; label: string; body: string; sensors?: number }[] {
  const [count, slow] = [sized(5000, 20), sized(60, 20)];
  const sensors = (many: number, pokeMs: number): string =>
    `for (const n of many(${many})) dag.add("s" + n, never(${pokeMs}), {});`;
  return [
    { id: "sensors", label: `${count} sensors`, body: sensors(count, 0), sensors: count },
    {
      id: "slow",
      label: `${slow} sensors whose pokes take 1 s`,
      body: sensors(slow, 1000),
      sensors: slow,
    },
    {
      id: "map",
      label: `a map of ${count} with a high priority`,
      body: `dag.task("item", { n: each(many(${count})) }, () => sleep(100), { priority: 100 });`,
    },
    {
      id: "retries",
      label: "200 tasks that retry at once",
      body: `for (const n of many(200)) dag.task("t" + n, {}, () => { throw new Error("No."); }, { retries: 1000, retryDelay: "0s" });`,
    },
  ];
}

/** The server's URL by way of a link that holds each answer back for 2 ms. */
async function distantUrl({ defer }: Context, serverUrl: string): Promise<string> {
  const target = new URL(serverUrl);
  const sockets: Socket[] = [];
  const server = createServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    for (const socket of [client, upstream])
      sockets.push(socket.setNoDelay().on("error", () => {}));
    client.pipe(upstream);
    upstream.on("data", (data) => setTimeout(() => client.write(data), 2));
    upstream.on("close", () => setTimeout(() => client.end(), 2));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return Object.assign(new URL(serverUrl), { port: (server.address() as AddressInfo).port }).href;
}

export const fairness = (database: "SQLite" | "Postgres"): Measurement => ({
  name: `fairness-${database.toLowerCase()}`,
  summary: `How soon a DAG's task starts beside another's flood, on ${database === "SQLite" ? database : "Postgres 2 ms away"}`,
  kind: "long",
  async run(context) {
    const postgres = database === "Postgres" ? await startService(context, database) : undefined;
    const project = createProject(
      context,
      {
        "dags/newcomer.ts": dagFile(
          "newcomer",
          `dag.task("a", {}, () => writeFileSync("entered", String(Date.now())));`,
        ),
        ...Object.fromEntries(
          floods(context).map(({ id, body }) => [`dags/${id}.ts`, dagFile(id, body)]),
        ),
      },
      postgres ? { MILLRACE_DATABASE_URL: await distantUrl(context, postgres.url) } : {},
    );
    await project.run("dags", "list");
    await startScheduler(project);
    const query = postgres
      ? openPostgres(context, postgres.url, "millrace")
      : openStore(context, project);
    const count = async (where: string): Promise<number> =>
      (await query(`select count(*) as count from task_instance where ${where}`))[0]!.count!;

    /** From the run's arrival in the store until its task's code was entered. */
    async function newcomerMs(runId: string): Promise<number> {
      await project.run("dags", "trigger", "newcomer", "-r", runId, "--wait");
      const [row] = await query<{ queued_at: number }>(
        `select queued_at from run where run_id = '${runId}'`,
      );
      return Number(readFileSync(project.path("entered"), "utf8")) - row!.queued_at;
    }

    const figures: Figure[] = [];
    for (const { id, label, sensors } of floods(context)) {
      context.say(label);
      await project.run("dags", "trigger", id, "-r", id);
      await until("the flood", () => count(`dag_id = '${id}' and try_number > 0`));
      const waits = await repeat(ROUNDS, async (round) => {
        await sleep(130 * round);
        return newcomerMs(`${id}-${round}`);
      });
      assert.equal(await count(`dag_id = '${id}' and map_index = -1 and state = 'success'`), 0);
      figures.push({
        label: `start beside ${label}, worst of ${ROUNDS}`,
        value: percentile(waits, 1),
        unit: "ms",
        target: { atMost: 1000 },
      });
      if (sensors) {
        const hasPoked = async (): Promise<boolean> =>
          (await count(`dag_id = '${id}' and try_number = 1`)) === sensors;
        await until("a poke of every sensor", hasPoked, { everyMs: 500 });
        const [row] = await query(
          `select max(started_at) - min(started_at) as ms from task_instance where dag_id = '${id}'`,
        );
        figures.push({ label: `a turn for each of ${label}`, value: row!.ms!, unit: "ms" });
      }
      await project.run("dags", "cancel", id, id);
      await until("the flood's end", async () => (await count("lease_owner is not null")) === 0);
    }
    return figures;
  },
});
