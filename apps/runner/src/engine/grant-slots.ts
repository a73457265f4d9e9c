import { randomUUID } from "node:crypto";
import type { Attempt } from "../execution/attempt.ts";
import { taskAttempt } from "../execution/make-attempt.ts";
import { noteTry } from "../runs/milestones.ts";
import { readItemInput } from "../store/queries/group-items.ts";
import { WHOLE_TASK } from "../store/queries/instances.ts";
import { refillReadyItems } from "../store/queries/items.ts";
import { type LeasedRow, leaseOf, startTries } from "../store/queries/leases.ts";
import { runReader, type RunReader, type RunReads } from "../store/queries/runs.ts";
import { insertTries } from "../store/queries/tries.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Tx } from "../store/store.ts";
import type { GrantHistory } from "../scheduling/fair-share.ts";
import type { ReadyRow } from "../store/queries/ready.ts";
import { isolateEach, setRunAside, type StepTx } from "./faults.ts";
import type { ParentResults } from "./parent-results.ts";
import { failTry } from "./settle.ts";
import { chooseTasks, type Search } from "./choose-tasks.ts";
import { type Lessons, secureSlots } from "./secure-slots.ts";
import type { Survey } from "./survey.ts";
import { queueCapacity } from "../scheduling/queue-capacity.ts";
import { type Delivery, QUEUE_OWNER, queueIfReady } from "../store/queries/deliveries.ts";
import { allOf, sideBySide } from "../store/side-by-side.ts";

/** The runner that takes leases. A test takes only its own runs, and a scheduler all the others. */
export interface LeaseOwner {
  readonly id: string;
  readonly host: string;
  readonly isTest: boolean;
  readonly baseUrl: string;
  readonly mutesCallbacks?: boolean;
}

export function testOwnerOf({ id, isTest }: LeaseOwner): string | null {
  return isTest ? id : null;
}

/** Tells, for one task after another, whether an idle child is left that can run its version. */
export type ChildPlan = (version: Version) => boolean;

/** How many attempts the runner can start now, and how many more tasks once its pool has grown. */
export interface Capacity {
  readonly tasks: number;
  readonly moreTasks: number;
  readonly callbacks: number;
  /** If this is absent, any idle child can run any task. */
  planChildren?(): ChildPlan;
}

interface Granting {
  readonly capacity: Capacity;
  readonly survey: Survey;
  readonly history: GrantHistory;
  readonly lessons?: Lessons;
  /** The runs whose tasks this step has settled. */
  readonly settledRuns: readonly number[];
  readonly parentResults: ParentResults;
  readonly runReads?: RunReads;
  /** With the queue executor: the queues that this runner serves, and the attempts that they just gave it. */
  readonly queue?: { readonly names: readonly string[]; readonly started: readonly Attempt[] };
}

interface Granted {
  readonly attempts: Attempt[];
  readonly queued: Delivery[];
  /** This lists the runtime of each task that waits only for a child of this runner. */
  readonly unserved: string[];
  /** `wereOutrun` says that other steps took some of the chosen tasks or their slots. */
  readonly lessons: Lessons & { readonly wereOutrun: boolean };
}

/** This keeps one statement's list short. The remaining tasks follow in the next step. */
const MAX_GRANTED_PER_STEP = 256;

/**
 * Gives ready tasks their slots. Those for which this runner has a child start here. With the queue
 * executor, the others are queued for whichever worker is free.
 */
export async function grantSlots(
  begun: StepTx,
  leaseOwner: LeaseOwner,
  { capacity, survey, history, lessons, settledRuns, parentResults, runReads, queue }: Granting,
): Promise<Granted> {
  const hasChildFor = capacity.planChildren?.() ?? (() => true);
  let left = capacity.tasks;
  const takeChild = (version: Version): boolean => left > 0 && hasChildFor(version) && left-- > 0;
  for (const { version } of queue?.started ?? [])
    if (!takeChild(await begun.version(version))) left--;

  const unserved: string[] = [];
  const canStart = (version: Version): boolean => {
    if (takeChild(version)) return true;
    unserved.push(version.manifest.runtime);
    return false;
  };
  const testOwner = testOwnerOf(leaseOwner);
  const room = queue
    ? roomInQueues(survey)
    : { wanted: capacity.tasks + capacity.moreTasks, canStart };
  const { chosen, lastSearch } = await chooseTasks(begun, {
    testOwner,
    history,
    survey,
    busyRuns: lessons?.busyRuns,
    wasCrowded: lessons?.lastSearch?.wasCrowded,
    ...room,
  });
  const { rows, now, ...learned } = await secureSlots(begun, chosen, survey, {
    id: leaseOwner.id,
    testOwner,
    lessons,
    // Without a queue, a task is chosen for a child that may suit no other.
    ownRuns: queue && lastSearch.wasCrowded ? settledRuns : [],
  });
  const tx = { ...begun, now };

  const own: ReadyRow[] = [];
  const others: ReadyRow[] = [];
  for (const row of rows) {
    const startsHere =
      !queue || (queue.names.includes(row.queue) && takeChild(await tx.version(row.version)));
    (startsHere ? own : others).push(row);
  }

  const runOf = runReader(tx, own, runReads);
  const grant = async (some: readonly ReadyRow[]): Promise<[LeasedRow[], Delivery[]][]> => {
    const idsAmong = (all: ReadyRow[]) =>
      all.filter((row) => some.includes(row)).map(({ id }) => id);
    const token = randomUUID();
    const [leased, queued] = await allOf([
      startTries(tx.db, { ids: idsAmong(own), token }, leaseOwner.id, now),
      queueIfReady(tx.db, idsAmong(others), token, now),
      // The attempts will need these, which thus cost no round trip of their own.
      parentResults.lookUp(tx, own),
      ...own.filter((row) => some.includes(row)).map(({ run }) => runOf(run)),
    ]);
    await refillMaps(tx, some);
    return [[leased, queued]];
  };
  const granted = await isolateEach(tx, rows, grant, (row, error) => setRunAside(tx, row, error));
  const leased = granted.flatMap(([some]) => some);
  const queued = granted.flatMap(([, some]) => some);
  const wereOutrun = !tx.savepoint && leased.length + queued.length < chosen.length;
  const attempts = await beginAttempts(tx, leaseOwner, leased, runOf);
  return { attempts, queued, unserved, lessons: { lastSearch, wereOutrun, ...learned } };
}

function roomInQueues({ runners, leases }: Survey): Pick<Search, "wanted" | "queues"> {
  const running = new Map<string | null, number>();
  for (const { lease_owner } of leases)
    running.set(lease_owner, (running.get(lease_owner) ?? 0) + 1);
  const queues = queueCapacity(
    runners.map((offer) => ({ running: running.get(offer.id) ?? 0, ...offer })),
    leases.filter(({ lease_owner }) => lease_owner === QUEUE_OWNER),
  );
  const room = [...queues.values()].reduce((sum, capacity) => sum + Math.max(0, capacity), 0);
  return { wanted: Math.min(MAX_GRANTED_PER_STEP, room), queues };
}

async function refillMaps(tx: Tx, taken: readonly ReadyRow[]): Promise<void> {
  const items = taken.filter((row) => row.map_index !== WHOLE_TASK);
  for (const { run, task_id, version } of new Map(
    items.map((row) => [`${row.run} ${row.task_id}`, row]),
  ).values()) {
    await refillReadyItems(tx, run, (await tx.version(version)).graph, task_id);
  }
}

/** Records the tries of tasks that were just leased. A try that cannot begin fails. */
export function beginAttempts(
  tx: StepTx,
  leaseOwner: LeaseOwner,
  leased: readonly LeasedRow[],
  runOf: RunReader,
): Promise<Attempt[]> {
  return isolateEach(
    tx,
    leased,
    (rows) => recordAttempts(tx, leaseOwner, rows, runOf),
    (row, error) => failTry(tx, leaseOf(row), "started", error),
  );
}

async function recordAttempts(
  tx: Tx,
  leaseOwner: LeaseOwner,
  leased: readonly LeasedRow[],
  runOf: RunReader,
): Promise<Attempt[]> {
  const attempts = await sideBySide(tx, leased, async (_, row) => {
    const run = await runOf(row.run);
    const { graph } = await tx.version(run.version);
    const task = graph.tasks.get(row.task_id);
    if (task?.mappedGroup)
      row.item = await readItemInput(tx.db, row.run, task.mappedGroup, row.map_index);
    return taskAttempt(run, task, row, tx.now);
  });
  const fresh = attempts.filter((attempt) => !attempt.resumesTry);
  for (const { key, request } of fresh) {
    tx.emit({
      kind: "task",
      dagId: request.run.dagId,
      runId: request.run.runId,
      taskId: key.task_id,
      mapIndex: key.map_index,
      state: "running",
      tryNumber: key.try_number,
    });
  }
  if (tx.keepsOutbox)
    for (const { key } of fresh) await noteTry(tx, await runOf(key.run), key, "START");
  await insertTries(
    tx.db,
    fresh.map(({ key, version, times }) => ({
      state: "running",
      version,
      host: leaseOwner.host,
      started_at: tx.now,
      ...key,
      ...times,
    })),
  );
  return attempts;
}
