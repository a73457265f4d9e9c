import { refusal } from "@millrace/core";
import { createErrandRunner, type RunErrand } from "./executors/errands.ts";
import { createLinker } from "./loader/link.ts";
import { Loader } from "./loader/loader.ts";
import { Child } from "./processes/child.ts";
import { Guardian } from "./processes/guardian.ts";
import { Pool } from "./processes/pool.ts";
import type { Project } from "./project/project.ts";
import { Vault } from "./secrets/vault.ts";
import type { ValidateParams } from "./services/trigger.ts";
import type { Store } from "./store/store.ts";

/** Callbacks have children of their own, so that an alert goes out however busy the tasks are. */
type PoolName = "tasks" | "callbacks" | "errands";

/** The long-lived parts of one process, wired together. None starts a child before it is used. */
export interface Runtime {
  readonly project: Project;
  readonly store: Store;
  readonly vault: Vault;
  readonly loader: Loader;
  readonly guardian: Guardian;
  readonly runErrand: RunErrand;
  readonly validateParams: ValidateParams;
  pool(name: PoolName): Pool;
  linkedBundle(bundleHash: string): Promise<string>;
  close(): Promise<void>;
}

export function createRuntime(project: Project, store: Store): Runtime {
  const vault = new Vault(project, store);
  const guardian = new Guardian();
  const newPool = (size: number, keepWarm: number, idleMs: number, isLeased: boolean): Pool =>
    new Pool({ size, keepWarm, idleMs, spawn: () => new Child(project, guardian, isLeased) });
  const pools = {
    tasks: newPool(project.parallelism, 1, 60_000, true),
    callbacks: newPool(4, 0, 60_000, true),
    errands: newPool(16, 0, 4000, false),
  };
  const runErrand = createErrandRunner(pools.errands, vault);
  const loader = new Loader(store, { project, vault, runErrand });
  const linkedBundle = createLinker(project, store.db);

  return {
    project,
    store,
    vault,
    loader,
    guardian,
    runErrand,
    linkedBundle,
    pool: (name) => pools[name],
    async validateParams({ bundleHash, manifest }, conf) {
      const error = refusal(
        "run/params-timed-out",
        `The params of DAG "${manifest.id}" could not be checked in time.`,
        "Keep slow work out of its schema and its file's top level.",
      );
      const input = { bundle: await linkedBundle(bundleHash), dagId: manifest.id, conf };
      return runErrand("params", input, { afterMs: project.loadTimeoutMs, error });
    },
    async close() {
      await loader.close();
      await Promise.all(Object.values(pools).map((pool) => pool.close()));
      guardian.close();
      vault.close();
      await store.close();
    },
  };
}
