import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MillraceError, refusal } from "@millrace/core";
import { missingConnection, missingVariable, toErrorRecord } from "@millrace/core/engine";
import { openConfiguredQueue } from "../executors/open-queue.ts";
import type { Project } from "../project/project.ts";
import { unwritable } from "../project/state-dir.ts";
import type { Runtime } from "../runtime.ts";
import { listed } from "../scheduling/reasons.ts";
import { listLoadErrors } from "../store/dag-files.ts";
import { listDags } from "../store/dags.ts";
import { listPools } from "../store/pools.ts";
import { hasLiveScheduler, hasTaker } from "./live-processes.ts";

export interface Finding {
  readonly check: string;
  /** "warning": it may be meant, or is not wrong yet. */
  readonly status: "ok" | "warning" | "error";
  readonly message: string;
  readonly remedy: string | null;
}

const ok = (check: string, message: string): Finding => ({
  check,
  status: "ok",
  message,
  remedy: null,
});

export function failure(check: string, error: unknown): Finding {
  const { message, remedy } = toErrorRecord(error);
  return {
    check,
    status: "error",
    message,
    remedy: MillraceError.is(error) ? remedy : "Mend that, then run this again.",
  };
}

export function examineNode(version: string): Finding {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return ok("node", `Node ${version}`);
  return {
    check: "node",
    status: "error",
    message: `Node ${version} is too old.`,
    remedy: "Install Node 20.19 or later.",
  };
}

const LOW_SPACE_BYTES = 512 * 1024 * 1024;

export function examineFolders({ dagsDir, stateDir, filesDir }: Project): Finding[] {
  const writable = (folder: string): Finding => {
    const probe = join(folder, `.probe-${randomUUID()}`);
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(probe, "probe");
      rmSync(probe);
    } catch (cause) {
      return failure("folders", unwritable(folder, cause));
    }
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize >= LOW_SPACE_BYTES) return ok("folders", `${folder} can be written`);
    return {
      check: "folders",
      status: "warning",
      message: `The disk of ${folder} has under 512 MiB free.`,
      remedy: "Free some space, as with: millrace db clean --older-than 90d",
    };
  };
  const noDags: Finding = {
    check: "folders",
    status: "warning",
    message: `${dagsDir} does not exist, which suits only a worker or a web server.`,
    remedy: "Start a project with: millrace init",
  };
  return [...(existsSync(dagsDir) ? [] : [noDags]), writable(stateDir), writable(filesDir)];
}

export async function examineServices(runtime: Runtime): Promise<Finding[]> {
  const { store, vault } = runtime;
  const findings = [
    await store
      .write(
        async () =>
          ok("database", `${store.dialect === "sqlite" ? "SQLite" : "Postgres"} can be written`),
        { patienceMs: 3000 },
      )
      .catch((error: unknown) => failure("database", error)),
    await vault.checkKey().then(
      () => ok("key", "The secret key fits what is stored"),
      (error: unknown) => failure("key", error),
    ),
    await examineQueue(runtime),
  ];
  if (await hasLiveScheduler(store.db, await store.now()))
    return [...findings, ok("scheduler", "A scheduler is running")];
  return [
    ...findings,
    {
      check: "scheduler",
      status: "warning",
      message: "No scheduler is running.",
      remedy: "Start one with: millrace standalone",
    },
  ];
}

async function examineQueue(runtime: Runtime): Promise<Finding> {
  const queue = await openConfiguredQueue(runtime, () => {});
  if (!queue) return ok("queue", "The local executor needs no queue");
  const { host } = new URL(runtime.project.queueUrl ?? "");
  try {
    await queue.ping();
    return ok("queue", `The queue at ${host} answers`);
  } catch (error) {
    const cause = (await runtime.vault.secrets()).masker.mask(toErrorRecord(error).message);
    return {
      check: "queue",
      status: "error",
      message: `The queue at ${host} cannot be reached: ${cause}`,
      remedy: "Check that its server runs, and MILLRACE_QUEUE_URL.",
    };
  } finally {
    await queue.close();
  }
}

/** The DAG files, and all that the DAGs name. Call it once the files are loaded. */
export async function examineDags({ store, vault, project }: Runtime): Promise<Finding[]> {
  const { db } = store;
  const dags = (await listDags(db)).filter(({ status }) => status === "active");
  const errors = await listLoadErrors(db);
  const findings = errors.map(
    ({ location, message, remedy }): Finding => ({
      check: "dags",
      status: "error",
      message: `${location}: ${message}`,
      remedy,
    }),
  );
  findings.push(ok("dags", `${dags.length} DAG(s) load`));

  const pools = new Set((await listPools(db)).map(({ name }) => name));
  const now = await store.now();
  const versions = await Promise.all(
    dags.map(async (dag) => ({ dag, ...(await store.version(dag.version)) })),
  );
  const lack = (message: string, remedy: string): MillraceError =>
    refusal("doctor/missing", message, remedy);
  const kinds = [
    {
      check: "connections",
      namesIn: ({ manifest }) => manifest.connections,
      exists: async (name) => (await vault.connection(name)) !== undefined,
      missing: (name) => missingConnection(name),
    },
    {
      check: "variables",
      namesIn: ({ manifest }) => manifest.variables,
      exists: async (name) => (await vault.variable(name)) !== undefined,
      missing: missingVariable,
    },
    {
      check: "pools",
      namesIn: ({ manifest }) => manifest.tasks.map(({ pool }) => pool),
      exists: async (name) => pools.has(name),
      missing: (name) =>
        lack(`The pool "${name}" does not exist.`, `Add it with: millrace pools set ${name} SLOTS`),
    },
    {
      check: "workers",
      namesIn: ({ manifest }) =>
        project.queueUrl === null ? [] : manifest.tasks.map(({ queue }) => queue),
      exists: (name) => hasTaker(db, name, now),
      missing: (name) =>
        lack(
          `No worker takes the queue "${name}".`,
          `Start one with: millrace worker --queues ${name}`,
        ),
    },
  ] satisfies {
    check: string;
    namesIn(version: (typeof versions)[number]): readonly string[];
    exists(name: string): Promise<boolean>;
    missing(name: string): Error;
  }[];

  for (const { check, namesIn, exists, missing } of kinds) {
    for (const name of new Set(versions.flatMap((version) => namesIn(version)))) {
      const users = versions
        .filter((version) => namesIn(version).includes(name))
        .map(({ dag }) => dag);
      const problem = await exists(name).then(
        (isThere) => (isThere ? undefined : missing(name)),
        (error: unknown) => error,
      );
      const finding =
        problem === undefined ? ok(check, `${name} is there`) : failure(check, problem);
      findings.push(
        problem === undefined
          ? finding
          : {
              ...finding,
              message: `${finding.message} It is named by ${listed(users.map((dag) => dag.dag_id + (dag.is_paused ? " (paused)" : "")))}.`,
            },
      );
    }
  }
  return findings;
}
