import type { Attempt, Report } from "../execution/attempt.ts";
import { createGrantHistory, type GrantHistory } from "../scheduling/fair-share.ts";
import { isStall } from "../store/drivers/stalls.ts";
import { type Lock, runLock, WHOLE_STORE } from "../store/locks.ts";
import { type Agenda, readAgenda } from "../store/queries/agenda.ts";
import type { Delivery, Ticket } from "../store/queries/deliveries.ts";
import type { LogChunk } from "../store/queries/logs.ts";
import { excluding } from "../store/queries/ready.ts";
import type { RunReads } from "../store/queries/runs.ts";
import { withSavepoints } from "../store/savepoints.ts";
import { allOf } from "../store/side-by-side.ts";
import type { Store, WriteOptions } from "../store/store.ts";
import { guessRoom, readCandidates } from "./candidates.ts";
import { startDeliveries } from "./deliveries.ts";
import type { StepTx } from "./faults.ts";
import { ParentResults } from "./parent-results.ts";
import { grantCallbacks } from "./grant-callbacks.ts";
import { type Capacity, grantSlots, type LeaseOwner, testOwnerOf } from "./grant-slots.ts";
import type { Lessons } from "./secure-slots.ts";
import { settleReports, storeLogs } from "./settle.ts";
import { readSurvey, type Survey } from "./survey.ts";
import {
  feedNextItems,
  raiseMissedDeadlines,
  retryFaults,
  scheduleDueDags,
  sendDueMapAlerts,
  timeOutRuns,
  wakeDueTasks,
} from "./timers.ts";

interface StepInput {
  readonly leaseOwner: LeaseOwner;
  readonly capacity: Capacity;
  readonly logs: readonly LogChunk[];
  readonly reports: readonly Report[];
  /** With the queue executor, these are the queues that this runner serves, and what they have brought. */
  readonly queue?: { readonly names: readonly string[]; readonly arrived: readonly Ticket[] };
  /** Only a scheduler starts runs, and not while it shuts down. */
  readonly startsRuns: boolean;
  readonly history?: GrantHistory;
  /** These come from the runner's previous step. */
  readonly lessons?: Lessons;
  /** Once it is true, DAGs and deadlines that are due are left for the next step. */
  isOverTime?(this: void): boolean;
  random(this: void): number;
}

interface StepResult {
  readonly attempts: readonly Attempt[];
  /** The caller sends these to the queue after the commit. */
  readonly queued: readonly Delivery[];
  /** This lists the runtime of each task that waits only for a child. */
  readonly unserved: readonly string[];
  /** These reports could not be stored. Their leases stay, so the caller must pass them again. */
  readonly unsettled: readonly Report[];
  readonly lessons?: Lessons;
  /** The next timer is due after this long. It is infinite when no timer is set. */
  readonly idleMs: number;
  /**
   * "soon": another step had some of the work that this one wanted. "later": this step and one
   * beside it may each have missed what the other made possible, so the last to commit must look again.
   */
  readonly looksAgain?: "soon" | "later";
}

/** Gives the locks that a step begins with. */
export function locksOfStep({ reports, logs, queue, lessons }: StepInput): Lock[] {
  const keys = [...reports.map(({ attempt }) => attempt.key), ...logs.map(({ key }) => key)];
  const runs = [...keys, ...(queue?.arrived ?? [])].map(({ run }) => runLock(run));
  return [...runs, ...(lessons?.locks ?? [])];
}

/** Commits a step. If it fails while the database works, it is repeated alone to find the culprit. */
export function commitStep<Result>(
  store: Store,
  step: (tx: StepTx) => Promise<Result>,
  options?: WriteOptions,
): Promise<Result> {
  return store.write(step, options).catch((error: unknown) => {
    if (isStall(error)) throw error;
    return store.write((tx) => step(withSavepoints(tx)), { ...options, locks: [WHOLE_STORE] });
  });
}

/**
 * Takes one step, in one transaction: it records what ended, acts on the timers that are due, and
 * hands out slots. So a task's end and its successor's start share a commit.
 */
export async function takeStep(begun: StepTx, input: StepInput): Promise<StepResult> {
  const {
    leaseOwner,
    capacity,
    reports,
    queue,
    startsRuns,
    history = createGrantHistory(),
  } = input;
  await begun.lock(locksOfStep(input));
  await storeLogs(begun, input.logs);
  const runReads: RunReads = new Map();
  const { unsettled, results } = await settleReports(begun, reports, input.random, runReads);
  const delivered = await startDeliveries(begun, leaseOwner, queue?.arrived ?? []);
  // A worker that has only taken tasks starts them without looking further.
  if (delivered.length > 0 && reports.length === 0 && !startsRuns) {
    const rest = { queued: [], unserved: [], unsettled, lessons: input.lessons };
    return { ...rest, attempts: delivered, idleMs: Infinity, looksAgain: "later" };
  }

  const parentResults = new ParentResults(begun, results);
  const [{ tx, survey, hasActed, ...seen }] = await allOf([
    actOnTimers(begun, input, history),
    parentResults.lookUp(
      begun,
      delivered.map(({ key, version }) => ({ version, ...key })),
    ),
  ]);
  const { attempts, queued, unserved, lessons } = await grantSlots(tx, leaseOwner, {
    capacity,
    survey,
    history,
    lessons: input.lessons,
    parentResults,
    // Settling changes nothing that an attempt takes from its run, but a timer may.
    runReads: hasActed ? undefined : runReads,
    settledRuns: [...new Set(reports.map(({ attempt }) => attempt.key.run))],
    queue: queue && { names: queue.names, started: delivered },
  });
  const callbacks =
    seen.agenda.callback !== null && capacity.callbacks > 0
      ? await grantCallbacks(tx, leaseOwner, capacity.callbacks, history)
      : [];
  // A grant that failed has recorded a fault, whose retry is a new timer.
  const agenda = tx.savepoint ? await readAgenda(tx.db, testOwnerOf(leaseOwner)) : seen.agenda;
  // Another runner may be able to use the slots that this one freed.
  const mayFree = !startsRuns && !leaseOwner.isTest && reports.length > 0;
  if (mayFree && (!queue || (agenda.dag !== null && agenda.dag <= tx.now))) tx.announce("due");

  const hasChanged = hasActed || reports.length + attempts.length + queued.length > 0;
  const wasHindered = tx.hasMissedLock() || lessons.wereOutrun;
  const mayHaveMissed = !tx.holds(WHOLE_STORE) && (hasChanged || input.lessons?.busyRuns.length);
  return {
    attempts: [...callbacks, ...(await parentResults.addTo([...delivered, ...attempts]))],
    queued,
    unserved,
    unsettled,
    lessons,
    idleMs: Math.max(0, nextTimer(agenda, input) - tx.now),
    looksAgain: wasHindered ? "soon" : mayHaveMissed ? "later" : undefined,
  };
}

/** Gives the time at which this runner next has something to do. A batch of items is always due. */
function nextTimer(agenda: Agenda, { startsRuns, leaseOwner }: StepInput): number {
  const { task, dag, deadline, timeout, fault, alert, items } = agenda;
  const ofRuns = startsRuns || leaseOwner.isTest ? [timeout, items === null ? null : 0] : [];
  const times = [task, ...ofRuns, ...(startsRuns ? [dag, deadline, fault, alert] : [])];
  return Math.min(...times.map((at) => at ?? Infinity));
}

/** Gives the agenda and the survey as the timers leave them, and the transaction to go on with. */
async function actOnTimers(
  begun: StepTx,
  input: StepInput,
  history: GrantHistory,
): Promise<{ tx: StepTx; agenda: Agenda; survey: Survey; hasActed: boolean }> {
  const { leaseOwner, startsRuns, capacity, lessons, isOverTime = () => false } = input;
  const { db, now } = begun;
  const testOwner = testOwnerOf(leaseOwner);
  const ownsRuns = startsRuns || leaseOwner.isTest;
  const isDue = (time: number | null): boolean => time !== null && time <= now;
  const withRunners = input.queue !== undefined || !begun.holds(WHOLE_STORE);
  const own = { slots: capacity.tasks + capacity.moreTasks, queues: input.queue?.names };
  const room = withRunners ? guessRoom(own, lessons?.lastSearch) : undefined;
  const skip = excluding({ runs: [...(lessons?.busyRuns ?? [])] });
  const look = async (): Promise<[Agenda, Survey]> => {
    const [agenda, survey, guessed] = await allOf([
      readAgenda(db, testOwner),
      readSurvey(db, { withRunners }),
      room &&
        readCandidates(db, { testOwner, skip, ...room }, history, lessons?.lastSearch?.wasCrowded),
    ]);
    return [agenda, { guessed, ...survey }];
  };

  let [agenda, survey] = await look();
  if (nextTimer(agenda, input) > now) return { tx: begun, agenda, survey, hasActed: false };

  let tx = begun;
  if (startsRuns && isDue(agenda.fault)) {
    // A retried fault will probably fail again, so this step uses savepoints from the start.
    await begun.lock([WHOLE_STORE]);
    await retryFaults((tx = withSavepoints(begun)));
    agenda = await readAgenda(db, testOwner);
  }
  if (ownsRuns && agenda.items !== null) {
    await feedNextItems(tx);
    agenda = await readAgenda(db, testOwner);
  }
  if (ownsRuns && isDue(agenda.timeout)) await timeOutRuns(tx, testOwner, isOverTime);
  if (isDue(agenda.task)) await wakeDueTasks(tx);
  if (startsRuns && isDue(agenda.dag)) await scheduleDueDags(tx, isOverTime);
  if (startsRuns && isDue(agenda.deadline)) await raiseMissedDeadlines(tx, isOverTime);
  if (startsRuns && isDue(agenda.alert)) await sendDueMapAlerts(tx);
  [agenda, survey] = await look();
  return { tx, agenda, survey, hasActed: true };
}
