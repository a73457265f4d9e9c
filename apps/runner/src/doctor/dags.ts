import { counted, refusal } from "@millrace/core";
import { type DagManifest, missingConnection, missingVariable } from "@millrace/core/engine";
import { listed } from "../listed.ts";
import type { Runner } from "../runner.ts";
import { hasWorkerFor } from "../runs/live-processes.ts";
import { listLoadErrors } from "../store/queries/dag-files.ts";
import { listDags } from "../store/queries/dags.ts";
import { listPools } from "../store/queries/pools.ts";
import { failure, type Finding, ok } from "./finding.ts";

/** Something that DAGs name, and that must exist for them to run. */
interface Need {
  readonly check: string;
  namesIn(this: void, manifest: DagManifest): readonly string[];
  exists(this: void, name: string): Promise<boolean>;
  missing(this: void, name: string): Error;
}

/** The DAG files, and all that the DAGs name. Call it once the files are loaded. */
export async function examineDags(runner: Runner): Promise<Finding[]> {
  const { store } = runner;
  const dags = (await listDags(store.db)).filter(({ status }) => status === "active");
  const findings = (await listLoadErrors(store.db)).map(({ code, location, message, remedy }) =>
    failure("dags", refusal(code, `${location}: ${message}`, remedy)),
  );
  findings.push(ok("dags", `${counted(dags.length, "DAG")} loaded`));

  for (const need of needsOf(runner)) {
    const users = new Map<string, string[]>();
    for (const dag of dags) {
      for (const name of new Set(need.namesIn((await store.version(dag.version)).manifest))) {
        if (!users.has(name)) users.set(name, []);
        users.get(name)?.push(dag.dag_id + (dag.is_paused ? " (paused)" : ""));
      }
    }
    for (const [name, dagIds] of users) findings.push(await examineNeed(need, name, dagIds));
  }
  return findings;
}

async function examineNeed(
  { check, exists, missing }: Need,
  name: string,
  users: readonly string[],
): Promise<Finding> {
  try {
    if (await exists(name)) return ok(check, `${name} is there`);
    throw missing(name);
  } catch (error) {
    const finding = failure(check, error);
    return { ...finding, message: `${finding.message} It is named by ${listed(users)}.` };
  }
}

function needsOf({ store, vault, project }: Runner): Need[] {
  return [
    {
      check: "connections",
      namesIn: ({ connections }) => connections,
      exists: async (name) => (await vault.connection(name)) !== undefined,
      missing: missingConnection,
    },
    {
      check: "variables",
      namesIn: ({ variables }) => variables,
      exists: async (name) => (await vault.variable(name)) !== undefined,
      missing: missingVariable,
    },
    {
      check: "pools",
      namesIn: ({ tasks }) => tasks.map(({ pool }) => pool),
      exists: async (name) => (await listPools(store.db)).some((pool) => pool.name === name),
      missing: (name) =>
        refusal(
          "doctor/missing",
          `The pool "${name}" does not exist.`,
          `Add it with: millrace pools set ${name} SLOTS`,
        ),
    },
    {
      check: "workers",
      namesIn: ({ tasks }) => (project.queueUrl === null ? [] : tasks.map(({ queue }) => queue)),
      exists: async (name) => hasWorkerFor(store.db, name, await store.now()),
      missing: (name) =>
        refusal(
          "doctor/missing",
          `No worker takes the queue "${name}".`,
          `Start one with: millrace worker --queues ${name}`,
        ),
    },
  ];
}
