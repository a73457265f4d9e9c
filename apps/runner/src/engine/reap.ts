import { MillraceError } from "@millrace/core";
import { briefError } from "../brief-error.ts";
import type { Report } from "../execution/attempt.ts";
import { callbackAttempt, taskAttempt } from "../execution/make-attempt.ts";
import { endRunByHand } from "../runs/mark.ts";
import { type CallbackRow, callbacksOf, dropTestCallbacks } from "../store/queries/callbacks.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import { leasesOf, settleIfHeld } from "../store/queries/leases.ts";
import { deleteProcess, type ProcessRow } from "../store/queries/processes.ts";
import { getRun, runsUnderTest } from "../store/queries/runs.ts";
import type { Db } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { settleReports } from "./settle.ts";

export function lostTry(what: string): MillraceError {
  return new MillraceError({
    code: "task/lost",
    message: `This try was lost: ${what}.`,
    remedy: "Give the task `retries` so that it runs again by itself, or clear it.",
    retryable: true,
  });
}

/** Settles all that a dead or departing process held, and forgets the process. */
export async function reapProcess(
  tx: Tx,
  dead: Pick<ProcessRow, "id" | "role" | "host">,
  random: () => number,
): Promise<void> {
  for (const run of await runsUnderTest(tx.db, dead.id)) await endRunByHand(tx, run, "failed");
  const error = lostTry(`the ${dead.role} on ${dead.host} that ran it died or stopped answering`);
  await abandonLeases(
    tx,
    { tries: await leasesOf(tx.db, dead.id), callbacks: await callbacksOf(tx.db, dead.id) },
    error,
    random,
  );
  await dropTestCallbacks(tx.db, dead.id);
  await deleteProcess(tx.db, dead.id);
  tx.announce("work");
}

/** The lease tokens of a process's attempts that may go on. */
export async function validTokens(db: Db, owner: string): Promise<Set<string | null>> {
  const tries = (await leasesOf(db, owner)).filter(({ state }) => state === "running");
  return new Set([...tries, ...(await callbacksOf(db, owner))].map((row) => row.lease_token));
}

/**
 * A lease that its process knows nothing of was granted by a commit whose answer got lost. None of
 * the task's code has run, so it starts again in the same try.
 */
export async function abandonStrayLeases(
  tx: Tx,
  owner: string,
  holds: (token: string | null) => boolean,
  random: () => number,
): Promise<void> {
  const isStray = ({ lease_token }: { lease_token: string | null }): boolean => !holds(lease_token);
  const again = { state: "up_for_reschedule", wake_at: tx.now, resumes_try: 1 } as const;
  // These were cleared, marked or cancelled meanwhile.
  const tries: InstanceRow[] = [];
  for (const row of (await leasesOf(tx.db, owner)).filter(isStray)) {
    const lease = { id: row.id, token: row.lease_token as string };
    if (!(await settleIfHeld(tx.db, lease, again))) tries.push(row);
  }
  const callbacks = (await callbacksOf(tx.db, owner)).filter(isStray);
  if (tries.length + callbacks.length > 0)
    await abandonLeases(
      tx,
      { tries, callbacks },
      lostTry("the database was cut off just as it began"),
      random,
    );
}

/** A lost try counts as a failed one, and a lost callback is owed again. */
async function abandonLeases(
  tx: Tx,
  held: { tries: readonly InstanceRow[]; callbacks: readonly CallbackRow[] },
  cause: MillraceError,
  random: () => number,
): Promise<void> {
  const error = briefError(cause);
  const reports: Report[] = [];
  for (const row of held.tries) {
    const run = await getRun(tx.db, row.run);
    const { graph } = await tx.version(run.version);
    reports.push({
      attempt: taskAttempt(run, graph.tasks.get(row.task_id), row, tx.now),
      outcome: { kind: "failed", error },
      log: [],
    });
  }
  for (const row of held.callbacks) {
    const attempt = callbackAttempt(await getRun(tx.db, row.run), row, 0, "", tx.now);
    reports.push({ attempt, outcome: { kind: "failed", error }, log: [] });
  }
  await settleReports(tx, reports, random);
}
