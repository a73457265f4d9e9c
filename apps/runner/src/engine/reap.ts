import { MillraceError } from "@millrace/core";
import type { TryLineage } from "@millrace/core/engine";
import { briefError } from "../brief-error.ts";
import type { Attempt, Report } from "../execution/attempt.ts";
import { callbackAttempt, taskAttempt } from "../execution/make-attempt.ts";
import { endRunByHand } from "../runs/stop-run.ts";
import { type CallbackRow, callbacksOf, dropTestCallbacks } from "../store/queries/callbacks.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import { leaseOf, leasesOf, settleIfHeld } from "../store/queries/leases.ts";
import { deleteProcess, type ProcessRow } from "../store/queries/processes.ts";
import { getRun, runsUnderTest } from "../store/queries/runs.ts";
import { readLineageSoFar } from "../store/queries/tries.ts";
import { releaseWaits } from "../store/queries/waits.ts";
import type { Db } from "../store/schema/tables.ts";
import { WHOLE_STORE } from "../store/locks.ts";
import { allOf } from "../store/side-by-side.ts";
import { withSavepoints } from "../store/savepoints.ts";
import type { Tx } from "../store/store.ts";
import { isolate, recordFault, setRunAside, type StepTx } from "./faults.ts";
import { failTry, settleReports } from "./settle.ts";

export function lostTry(what: string): MillraceError {
  return new MillraceError({
    code: "task/lost",
    message: `This try was lost: ${what}.`,
    remedy: "Give the task `retries` so that it runs again by itself, or clear it.",
    retryable: true,
  });
}

/**
 * Settles all that a dead or departing process held, and forgets the process. A lease that cannot be
 * settled stays, and the next sweep finds it without an owner.
 */
export async function reapProcess(
  plain: Tx,
  dead: Pick<ProcessRow, "id" | "role" | "host">,
  random: () => number,
): Promise<void> {
  await plain.lock([WHOLE_STORE]);
  const tx = withSavepoints(plain);
  for (const run of await runsUnderTest(tx.db, dead.id)) {
    const culprit = { dag_id: run.dag_id, run: run.id };
    await isolate(
      tx,
      () => endRunByHand(tx, run, "failed", { skipsTeardowns: true }),
      (error) => setRunAside(tx, culprit, error),
    );
  }
  const error = lostTry(`the ${dead.role} on ${dead.host} that ran it died or stopped answering`);
  await abandonLeases(
    tx,
    { tries: await leasesOf(tx.db, dead.id), callbacks: await callbacksOf(tx.db, dead.id) },
    error,
    random,
  );
  await dropTestCallbacks(tx.db, dead.id);
  await releaseWaits(tx.db, dead.id, tx.now);
  await deleteProcess(tx.db, dead.id);
  tx.announce("work");
}

/** Returns the lease tokens of the runner's attempts that may go on. */
export async function validTokens(db: Db, owner: string): Promise<Set<string | null>> {
  const [tries, callbacks] = await allOf([leasesOf(db, owner), callbacksOf(db, owner)]);
  const running = tries.filter(({ state }) => state === "running");
  return new Set([...running, ...callbacks].map((row) => row.lease_token));
}

/**
 * A lease that its process knows nothing of was granted by a commit whose answer got lost. None of
 * the task's code has run, so it starts again in the same try.
 */
export async function abandonStrayLeases(
  tx: StepTx,
  owner: string,
  holds: (token: string | null) => boolean,
  random: () => number,
): Promise<void> {
  const isStray = ({ lease_token }: { lease_token: string | null }): boolean => !holds(lease_token);
  const again = { state: "up_for_reschedule", wake_at: tx.now, resumes_try: 1 } as const;
  const [leased, called] = await allOf([leasesOf(tx.db, owner), callbacksOf(tx.db, owner)]);
  if (![...leased, ...called].some(isStray)) return;
  await tx.lock([WHOLE_STORE]);
  // This collects the tries that were cleared, marked or cancelled meanwhile.
  const tries: InstanceRow[] = [];
  for (const row of leased.filter(isStray)) {
    const restart = () => settleIfHeld(tx.db, [{ lease: leaseOf(row), fields: again }]);
    if (!(await isolate(tx, restart, () => {}))?.length) tries.push(row);
  }
  const callbacks = called.filter(isStray);
  if (tries.length + callbacks.length > 0)
    await abandonLeases(
      tx,
      { tries, callbacks },
      lostTry("the database was cut off just as it began"),
      random,
    );
}

/** A lost try counts as a failed one, and a lost callback is queued again. */
async function abandonLeases(
  tx: StepTx,
  held: { tries: readonly InstanceRow[]; callbacks: readonly CallbackRow[] },
  cause: MillraceError,
  random: () => number,
): Promise<void> {
  const outcome = { kind: "failed", error: briefError(cause) } as const;
  const reports: Report[] = [];
  const report = (attempt: Attempt, lineage?: TryLineage): void =>
    void reports.push({ attempt, outcome, lineage, log: [] });
  for (const row of held.tries) {
    const lose = async (): Promise<void> => {
      const run = await getRun(tx.db, row.run);
      const { graph } = await tx.version(run.version);
      const attempt = taskAttempt(run, graph.tasks.get(row.task_id), row, tx.now);
      report(attempt, await readLineageSoFar(tx.db, attempt.key));
    };
    await isolate(tx, lose, (error) => failTry(tx, leaseOf(row), "recorded", error));
  }
  for (const row of held.callbacks) {
    await isolate(
      tx,
      async () => report(callbackAttempt(await getRun(tx.db, row.run), row, 0, "", tx.now)),
      (error) => recordFault(tx, { ...row, kind: "record" }, error),
    );
  }
  await settleReports(tx, reports, random);
}
