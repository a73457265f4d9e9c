import { toErrorRecord } from "@millrace/core/engine";
import { openConfiguredQueue } from "../engine/queue/open-queue.ts";
import type { Runner } from "../runner.ts";
import { hasLiveScheduler } from "../runs/live-processes.ts";
import { failure, type Finding, ok, warning } from "./finding.ts";

export async function examineServices(runner: Runner): Promise<Finding[]> {
  const { store, vault } = runner;
  const findings = [
    await store
      .write(
        async () =>
          ok("database", `${store.dialect === "sqlite" ? "SQLite" : "Postgres"} can be written`),
        { lockWaitMs: 3000 },
      )
      .catch((error: unknown) => failure("database", error)),
    await vault.checkKey().then(
      () => ok("key", "The secret key fits what is stored"),
      (error: unknown) => failure("key", error),
    ),
    await examineQueue(runner),
  ];
  if (await hasLiveScheduler(store.db, await store.now()))
    return [...findings, ok("scheduler", "A scheduler is running")];
  return [
    ...findings,
    warning("scheduler", "No scheduler is running.", "Start one with: millrace standalone"),
  ];
}

async function examineQueue(runner: Runner): Promise<Finding> {
  const queue = await openConfiguredQueue(runner, () => {});
  if (!queue) return ok("queue", "The local executor needs no queue");
  const { host } = new URL(runner.project.queueUrl ?? "");
  try {
    await queue.ping();
    return ok("queue", `The queue at ${host} answers`);
  } catch (error) {
    const cause = (await runner.vault.secrets()).masker.mask(toErrorRecord(error).message);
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
