import { toErrorRecord } from "@millrace/core/engine";
import type { Notify } from "../../notify.ts";
import type { Runner } from "../../runner.ts";
import { installationId } from "../../store/queries/settings.ts";
import type { TaskQueue } from "./bullmq.ts";

const REMIND_MS = 60_000;

/** Returns undefined for the local executor, which therefore never loads BullMQ. */
export async function openConfiguredQueue(
  { project, store, vault }: Runner,
  notify: Notify,
): Promise<TaskQueue | undefined> {
  if (project.queueUrl === null) return undefined;
  const { openTaskQueue } = await import("./bullmq.ts");
  const { masker } = await vault.secrets();
  const { host } = new URL(project.queueUrl);
  let toldAt = -Infinity;
  return openTaskQueue(
    project.queueUrl,
    await store.write((tx) => installationId(tx.db)),
    (error) => {
      if (performance.now() - toldAt < REMIND_MS) return;
      toldAt = performance.now();
      notify(
        "warn",
        `The queue at ${host} failed, and no task is lost by that: ${masker.mask(toErrorRecord(error).message)}`,
      );
    },
  );
}
