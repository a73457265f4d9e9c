// The reasons that can hold back a DAG, a run and a task alike.
import { MillraceError } from "@millrace/core";
import { schedulingStatus } from "../runs/live-processes.ts";
import { requireLoadedDag } from "../runs/lookup.ts";
import { dagsAheadOfClock } from "../store/queries/clock-jump.ts";
import { listFaults } from "../store/queries/faults.ts";
import type { DagRow } from "../store/schema/tables.ts";
import type { Reader, Store } from "../store/store.ts";
import { clockReason, faultReason, noScheduler, type Reason, stuckText } from "./reasons.ts";

export async function whyChanging(store: Store, subject: string, now: number): Promise<Reason> {
  const text = `${subject} waits while the items of a large map are written, which takes a few seconds.`;
  return (await whyNotScheduled(store, subject, now)) ?? { kind: "items-changing", text };
}

export async function whyNotScheduled(
  store: Store,
  subject: string,
  now: number,
): Promise<Reason | undefined> {
  const status = await schedulingStatus(store);
  if (status.kind !== "stuck") return status.kind === "healthy" ? undefined : noScheduler(subject);
  const { message, remedy } = stuckText(status, now);
  return {
    kind: "scheduler-stuck",
    text: `${subject} waits because scheduling is stuck. ${message} ${remedy}`,
  };
}

/** Finds an error that holds back this run or, unless `only` says otherwise, the DAG's scheduling. */
export async function whySetAside(
  { db }: Store,
  dagId: string,
  runId: string | null,
  now: number,
  only?: "run",
): Promise<Reason | undefined> {
  const fault = (await listFaults(db, dagId)).find((each) =>
    each.kind === "run" ? each.runId === runId : each.kind === "schedule" && !only,
  );
  return fault && faultReason(fault, now);
}

export async function whyAhead(
  { db }: Reader,
  subject: string,
  dagId: string,
  now: number,
): Promise<Reason | undefined> {
  const reachedAt = (await dagsAheadOfClock(db, now, dagId)).get(dagId);
  return reachedAt === undefined ? undefined : clockReason(subject, dagId, reachedAt, now);
}

export async function whyNotLoaded({ db }: Reader, dag: DagRow): Promise<Reason> {
  const text = await requireLoadedDag(db, dag.dag_id).then(
    () => `DAG "${dag.dag_id}" has just loaded again.`,
    (error: unknown) =>
      MillraceError.is(error) ? `${error.message} ${error.remedy}` : Promise.reject(error),
  );
  return { kind: "not-loaded", text };
}
