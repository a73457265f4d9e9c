import { refusal } from "@millrace/core";
import { type DagManifest, missingConnection, missingVariable } from "@millrace/core/engine";
import { briefError } from "../brief-error.ts";
import type { Runner } from "../runner.ts";
import { hasWorkerFor } from "../runs/live-processes.ts";
import { listDags } from "../store/queries/dags.ts";
import { listPools } from "../store/queries/pools.ts";
import { defineView } from "./view.ts";

/** Something that DAGs name, and that must exist for them to run. */
interface Need {
  readonly check: string;
  namesIn(this: void, manifest: DagManifest): readonly string[];
  exists(this: void, name: string): Promise<boolean>;
  missing(this: void, name: string): Error;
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

/** Lists each connection, variable, pool and queue that the DAGs name, with what is wrong with it. */
export const viewNeeds = defineView(
  async (runner) => {
    const { store } = runner;
    const dags = (await listDags(store.db)).filter(({ status }) => status === "active");
    const needs = [];
    for (const need of needsOf(runner)) {
      const users = new Map<string, string[]>();
      for (const dag of dags) {
        for (const name of new Set(need.namesIn((await store.version(dag.version)).manifest))) {
          if (!users.has(name)) users.set(name, []);
          users.get(name)?.push(dag.dag_id + (dag.is_paused ? " (paused)" : ""));
        }
      }
      for (const [name, named_by] of users) {
        const problem = await need
          .exists(name)
          .then((isThere) => (isThere ? null : briefError(need.missing(name))), briefError);
        needs.push({ kind: need.check, name, named_by, problem });
      }
    }
    return needs;
  },
  ["name", "named_by"],
);
