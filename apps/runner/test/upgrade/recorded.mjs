// What the script that records a release's store shares with the test that upgrades it.
import { mkdirSync, readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";

export const FIXTURES = join(import.meta.dirname, "fixtures");
export const DAGS = readFileSync(join(FIXTURES, "dags.ts"), "utf8");
export const SECRET_KEY = "a key that guards nothing but these fixtures";
export const PASSWORD = "correct horse battery";

/** Stands for the machine of the killed scheduler. A store sees a death on its own machine at once. */
export const MACHINE = "THIS MACHINE";

export function thisMachine() {
  if (process.platform !== "linux") return hostname();
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return `${boot} ${readlinkSync("/proc/self/ns/pid")}`;
}

/** Runs a dump in the empty Postgres database at `url`, or else in the project's SQLite file. */
export async function restore(dump, home, url) {
  const statements = dump.replaceAll(MACHINE, thisMachine());
  if (url) {
    const client = new pg.Client(url);
    await client.connect();
    await client.query(statements).finally(() => client.end());
    return;
  }
  mkdirSync(join(home, ".millrace"));
  const database = new DatabaseSync(join(home, ".millrace/millrace.db"));
  database.exec(statements);
  database.close();
}

/** A question is `GET PATH` or `millrace ARGS`. `run` gives a command's stdout. */
export async function ask(question, { home, url, token, run }) {
  const anywhere = (text) => text.replaceAll(home, "/srv/pipelines");
  const [kind, ...words] = question.split(" ");
  if (kind === "millrace") {
    const stdout = anywhere(await run(...words));
    return words.includes("json") ? JSON.parse(stdout) : stdout;
  }
  const response = await fetch(url + words[0], { headers: { authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(`${question}: ${response.status} ${await response.text()}`);
  return JSON.parse(anywhere(await response.text()));
}
