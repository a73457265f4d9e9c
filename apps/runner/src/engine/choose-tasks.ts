import { asSlotUser, slotLimitsOf } from "../runs/limits.ts";
import {
  type Candidate,
  chooseNext,
  type GrantHistory,
  isLastSlotReserved,
} from "../scheduling/fair-share.ts";
import { slotBlocker, type SlotHolder } from "../scheduling/slots.ts";
import { recordOvertaking, wideTaskAhead } from "../scheduling/wide-tasks.ts";
import { excluding, firstOfEachDag, readyAmong, type ReadyRow } from "../store/queries/ready.ts";
import type { Version } from "../store/queries/versions.ts";
import { type Candidates, covers, type LastSearch, readCandidates } from "./candidates.ts";
import { isolate, setRunAside, type StepTx } from "./faults.ts";
import type { Survey } from "./survey.ts";

export interface Search {
  readonly testOwner: string | null;
  readonly wanted: number;
  readonly history: GrantHistory;
  readonly survey: Survey;
  /** The tasks of these runs are left out. */
  readonly busyRuns?: readonly number[];
  readonly wasCrowded?: boolean;
  /** If this is set, only tasks of these queues are chosen, up to the number given for each. */
  readonly queues?: ReadonlyMap<string, number>;
  /** Says whether a chosen task can start now. If not, it keeps its turn, and as a rule a slot. */
  canStart?(this: void, version: Version): boolean;
}

type ReadyTask = Candidate & SlotHolder & { readonly row: ReadyRow };

/**
 * The ready tasks that get a slot, in order. Whatever is found full is left out of the next search,
 * so it never holds back other work.
 */
export async function chooseTasks(
  tx: StepTx,
  search: Search,
): Promise<{ chosen: ReadyRow[]; lastSearch: LastSearch }> {
  let { wasCrowded = false } = search;
  const { wanted, history, testOwner, canStart = () => true } = search;
  const skip = excluding({ runs: [...(search.busyRuns ?? [])] });
  const capacity = search.queues && new Map(search.queues);
  const capacityFor = ({ row }: ReadyTask): number =>
    Math.min(wanted - skip.ids.length, capacity?.get(row.queue) ?? Infinity);

  const roomLeft = (): Omit<LastSearch, "wasCrowded"> => ({
    limit: wanted - skip.ids.length,
    queues: capacity && [...capacity.keys()].filter((queue) => (capacity.get(queue) ?? 0) > 0),
  });

  async function findReady(
    guessed?: Candidates,
  ): Promise<{ tasks: ReadyTask[]; mayBeMore: boolean }> {
    const { limit, queues } = roomLeft();
    if (limit <= 0 || queues?.length === 0) return { tasks: [], mayBeMore: false };
    const ready = { testOwner, queues, skip, limit };
    const { urgent: rows, ofEachDag: early } =
      guessed && covers(guessed.search, ready)
        ? guessed
        : await readCandidates(tx.db, ready, history, wasCrowded);
    const crowded = ([0, 1] as const).filter(
      (kind) => rows.filter((row) => row.is_sensor === kind).length > limit,
    );
    wasCrowded = crowded.includes(0);
    for (const kind of crowded) {
      const own =
        (kind === 0 && early) || (await firstOfEachDag(tx.db, ready, kind, history.after[kind]));
      history.after[kind] = own.next;
      rows.push(...own.rows);
    }
    const wide = [...history.wide.values()].map(({ id }) => id);
    if (wide.length > 0) rows.push(...(await readyAmong(tx.db, ready, wide)));
    const tasks = [...new Map(rows.map((row) => [row.id, row])).values()].map(asReadyTask);
    return { tasks, mayBeMore: crowded.length > 0 };
  }

  let { tasks, mayBeMore } = await findReady(search.survey.guessed);
  const lastSearch = { wasCrowded, ...roomLeft() };
  if (tasks.length === 0) return { chosen: [], lastSearch };
  for (const [pool, waiter] of history.wide)
    if (!tasks.some(({ id }) => id === waiter.id)) history.wide.delete(pool);
  const { pools } = search.survey;
  const holders = [...search.survey.holders];

  /** Returns the task's version if it may have a slot, or else excludes all that its limit blocks. */
  async function admit(task: ReadyTask, isItsTurn: boolean): Promise<Version | undefined> {
    const version = await isolate(
      tx,
      () => tx.version(task.row.version),
      (error) => setRunAside(tx, task.row, error),
    );
    if (!version) return undefined;
    const limits = slotLimitsOf(
      version,
      { task_id: task.taskId, pool: task.pool, test_owner: testOwner },
      pools,
    );
    const kind = slotBlocker(task, limits, holders)?.kind;
    // A wide task keeps the free slots from the others only once it is next.
    if (!kind || (kind === "pool-short" && !isItsTurn)) return version;
    if (kind === "map-full") skip.maps.push(task);
    else if (kind === "pool-too-small") addOnce(skip.widths, `${task.pool} ${task.slots}`);
    else if (kind === "dag-full" && limits.isPerRun) skip.runs.push(task.run);
    else if (kind === "dag-full" || kind === "stopping") addOnce(skip.dags, task.dagId);
    else addOnce(skip.pools, task.pool);
    return undefined;
  }

  const fitsItsPool = ({ pool, slots }: ReadyTask): boolean =>
    pools.some((one) => one.name === pool && one.slots >= slots);
  const chosen: ReadyRow[] = [];
  for (;;) {
    const isReserved = isLastSlotReserved(holders);
    const open = tasks.filter((task) => capacityFor(task) > (task.isSensor && isReserved ? 1 : 0));
    const next = chooseNext(open, holders, history);
    const wide = next && wideTaskAhead(next.task, open, history.wide);
    const choice = wide ? chooseNext([wide], holders, history) : next;
    if (!choice) return { chosen, lastSearch };
    const { task } = choice;
    const version = await admit(task, true);
    if (version) {
      if (canStart(version)) {
        chosen.push(task.row);
        choice.record();
        recordOvertaking(task, tasks, fitsItsPool, history.wide);
      } else if (skip.ids.length - chosen.length >= wanted / 2 && tasks.every(ranksWith(task))) {
        // Enough slots wait for new children. The rest go to files whose child is still warm.
        tasks = tasks.filter(({ row }) => row.version !== task.row.version);
        continue;
      }
      holders.push(task);
      skip.ids.push(task.id);
      capacity?.set(task.row.queue, (capacity.get(task.row.queue) ?? 0) - 1);
      tasks = tasks.filter((other) => other !== task);
      if (capacity?.get(task.row.queue) !== 0) continue;
    } else {
      const admitted: ReadyTask[] = [];
      for (const other of tasks)
        if (other !== task && !skip.pools.includes(other.pool) && (await admit(other, false)))
          admitted.push(other);
      tasks = admitted;
    }
    // The tasks behind a limit that was just reached may have hidden others from the search.
    if (mayBeMore) ({ tasks, mayBeMore } = await findReady());
  }
}

function ranksWith(task: ReadyTask): (other: ReadyTask) => boolean {
  return ({ lane, priority }) => lane === task.lane && priority === task.priority;
}

function asReadyTask(row: ReadyRow): ReadyTask {
  const { id, lane, priority, due_at: dueAt } = row;
  return Object.assign(asSlotUser(row), {
    id,
    lane,
    priority,
    dueAt,
    isRepeat: row.resumes_try === 1,
    isStopping: false,
    row,
  });
}

function addOnce(names: string[], name: string): void {
  if (!names.includes(name)) names.push(name);
}
