// What a step does for the timers that are due. It leaves to another step whatever that has locked.
import { sendDueMapAlert } from "../runs/alerts.ts";
import { feedItems } from "../runs/feed-items.ts";
import { timeOutRun } from "../runs/stop-run.ts";
import { dagLock, type Lock, runLock } from "../store/locks.ts";
import {
  dueDags,
  overdueRuns,
  runsToWake,
  timedOutRuns,
  wakeInstances,
} from "../store/queries/agenda.ts";
import { markDagDue } from "../store/queries/dags.ts";
import { NO_RUN } from "../store/queries/faults.ts";
import { nextRunToChange } from "../store/queries/item-changes.ts";
import { dueMapAlerts } from "../store/queries/map-alerts.ts";
import { findRunByKey } from "../store/queries/runs.ts";
import type { DagRow } from "../store/schema/tables.ts";
import { allOf, sideBySide } from "../store/side-by-side.ts";
import { raiseMissedDeadline } from "./deadlines.ts";
import {
  isolate,
  isolateEach,
  liftDueFaults,
  recordFault,
  setRunAside,
  type StepTx,
} from "./faults.ts";
import { scheduleDag } from "./schedule-dag.ts";
import { followUp } from "./settle.ts";

/** Keeps one step short when many DAGs or deadlines fall due together; the rest follow at once. */
const DUE_PER_STEP = 50;
const SIDE_BY_SIDE = { dags: 17, tasks: 500 };
const WOKEN_PER_STEP = 256;

/** Once it is true, what is still due is left for the next step. */
type IsOverTime = () => boolean;

/** Gives the rows whose locks the step could take, as they are under those, and the step at that time. */
async function lockDue<Row>(
  tx: StepTx,
  read: () => Promise<Row[]>,
  locksOf: (row: Row) => Lock[],
): Promise<[StepTx, Row[]]> {
  const rows = await read();
  const locks = rows.flatMap(locksOf);
  if (locks.every(tx.holds)) return [tx, rows];
  const [now, current] = await allOf([tx.tryLock(locks), read()]);
  return [{ ...tx, now }, current.filter((row) => locksOf(row).every(tx.holds))];
}

export async function retryFaults(tx: StepTx): Promise<void> {
  for (const fault of await liftDueFaults(tx)) {
    const run = fault.kind === "run" ? await findRunByKey(tx.db, fault.run) : undefined;
    if (run?.state === "queued")
      await isolate(
        tx,
        () => markDagDue(tx, run.dag_id),
        (error) => setRunAside(tx, fault, error),
      );
    else if (run) await followUp(tx, run, "all");
  }
}

/** A step applies only one batch, so that the tasks of other DAGs start between two. */
export async function feedNextItems(tx: StepTx): Promise<void> {
  const next = await nextRunToChange(tx.db);
  if (!next) return;
  await tx.tryLock([runLock(next.run)]);
  if (!tx.holds(runLock(next.run))) return;
  await isolate(
    tx,
    () => feedItems(tx, next.run),
    (error) => setRunAside(tx, next, error),
  );
}

export async function wakeDueTasks(tx: StepTx): Promise<void> {
  const due = await runsToWake(tx.db, tx.now, WOKEN_PER_STEP);
  await tx.tryLock(due.map(({ run }) => runLock(run)));
  await isolateEach(
    tx,
    due.filter(({ run }) => tx.holds(runLock(run))),
    (runs) => wakeInstances(tx.db, tx.now, runs),
    (culprit, error) => setRunAside(tx, culprit, error),
  );
}

export async function scheduleDueDags(begun: StepTx, isOverTime: IsOverTime): Promise<void> {
  const read = () => dueDags(begun.db, begun.now, DUE_PER_STEP);
  const [step, due] = await lockDue(begun, read, ({ dag_id }) => [dagLock(dag_id)]);
  while (due.length > 0) {
    await sideBySide(step, due.splice(0, await countTogether(step, due)), (tx, dag) =>
      isolate(
        tx,
        () => scheduleDag(tx, dag, isOverTime),
        (error) => recordFault(tx, { dag_id: dag.dag_id, run: NO_RUN, kind: "schedule" }, error),
      ),
    );
    if (isOverTime()) return;
  }
}

/** Small DAGs share their round trips. A large one goes alone, so that the step can end after it. */
async function countTogether(tx: StepTx, due: readonly DagRow[]): Promise<number> {
  if (tx.savepoint) return 1;
  const next = due.slice(0, SIDE_BY_SIDE.dags);
  const versions = await allOf(next.map(({ version }) => tx.version(version)));
  let tasks = 0;
  const fitting = versions.filter(({ graph }) => (tasks += graph.tasks.size) <= SIDE_BY_SIDE.tasks);
  return Math.max(1, fitting.length);
}

export async function raiseMissedDeadlines(begun: StepTx, isOverTime: IsOverTime): Promise<void> {
  const read = () => overdueRuns(begun.db, begun.now, DUE_PER_STEP);
  // A queued run is read under its DAG's lock before it is started.
  const [tx, runs] = await lockDue(begun, read, (run) => [runLock(run.id), dagLock(run.dag_id)]);
  for (const run of runs) {
    const culprit = { dag_id: run.dag_id, run: run.id, kind: "deadline" } as const;
    await isolate(
      tx,
      () => raiseMissedDeadline(tx, run),
      (error) => recordFault(tx, culprit, error),
    );
    if (isOverTime()) return;
  }
}

export async function sendDueMapAlerts(begun: StepTx): Promise<void> {
  const read = () => dueMapAlerts(begun.db, begun.now, DUE_PER_STEP);
  const [tx, alerts] = await lockDue(begun, read, ({ run }) => [runLock(run)]);
  for (const alert of alerts) {
    await isolate(
      tx,
      () => sendDueMapAlert(tx.db, alert),
      (error) => recordFault(tx, { ...alert, kind: "callback" }, error),
    );
  }
}

export async function timeOutRuns(
  begun: StepTx,
  testOwner: string | null,
  isOverTime: IsOverTime,
): Promise<void> {
  const read = () => timedOutRuns(begun.db, testOwner, begun.now, DUE_PER_STEP);
  const [tx, runs] = await lockDue(begun, read, ({ id }) => [runLock(id)]);
  for (const run of runs) {
    await isolate(
      tx,
      () => timeOutRun(tx, run),
      (error) => setRunAside(tx, { dag_id: run.dag_id, run: run.id }, error),
    );
    if (isOverTime()) return;
  }
}
