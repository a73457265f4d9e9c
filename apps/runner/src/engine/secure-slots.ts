// Tasks are chosen without locks. Before they are granted, their runs and limits are locked.
import { asSlotUser, readSlotHolders, slotLimitsOf } from "../runs/limits.ts";
import { type Access, accessNeeded, admitRequests } from "../scheduling/shared-limits.ts";
import { replaceLost } from "../scheduling/stand-ins.ts";
import { isShared, limitLock, type Lock, runLock, shared, WHOLE_STORE } from "../store/locks.ts";
import { excluding, mostUrgent, type ReadyRow } from "../store/queries/ready.ts";
import { allOf } from "../store/side-by-side.ts";
import type { Tx } from "../store/store.ts";
import type { LastSearch } from "./candidates.ts";
import type { Survey } from "./survey.ts";

/** What a step learned of the steps beside it, for the runner's next one. */
export interface Lessons {
  /** The next step should begin with these locks. */
  readonly locks: readonly Lock[];
  /** Other writes were changing these runs, so the next search should look elsewhere. */
  readonly busyRuns: readonly number[];
  readonly lastSearch?: LastSearch;
}

interface Secured extends Lessons {
  readonly rows: readonly ReadyRow[];
  /** The time by which the locks were held, so no task starts before the end that made room for it. */
  readonly now: number;
}

interface Securing {
  readonly id: string;
  readonly testOwner: string | null;
  readonly lessons?: Lessons;
  /** The step has the locks of these runs, whose ready tasks may stand in for those that it loses. */
  readonly ownRuns: readonly number[];
}

/** Keeps those of the chosen tasks that this step may grant, whatever other steps are granting. */
export async function secureSlots(
  tx: Tx,
  chosen: readonly ReadyRow[],
  survey: Survey,
  { id, testOwner, lessons, ownRuns }: Securing,
): Promise<Secured> {
  if (chosen.length === 0 || tx.holds(WHOLE_STORE))
    return {
      rows: chosen,
      now: tx.now,
      locks: lessons?.locks.filter(isShared) ?? [],
      busyRuns: [],
    };

  const requestsOf = async (rows: readonly ReadyRow[]) => {
    const requests = [];
    for (const row of rows) {
      const task = { test_owner: testOwner, ...row };
      const limits = slotLimitsOf(await tx.version(row.version), task, survey.pools);
      requests.push({ row, user: asSlotUser(row), limits });
    }
    return requests;
  };
  // The others leave no room for a runner that they have taken for dead.
  const runners = survey.runners.some((one) => one.id === id) ? survey.runners.length : Infinity;
  const needed = [...accessNeeded(await requestsOf(chosen), survey.holders, runners)];
  const roomy = needed.flatMap(([name, is]) => (is === "shared" ? shared(limitLock(name)) : []));
  const locks = [
    ...chosen.map(({ run }) => runLock(run)),
    ...needed.map(([name]) => shared(limitLock(name))),
    ...needed.flatMap(([name, access]) => (access === "alone" ? limitLock(name) : [])),
  ];
  const isCurrent = locks.every(tx.holds);
  const skip = excluding({ ids: chosen.map((row) => row.id) });
  const [now, holders, standIns] = await allOf([
    tx.tryLock(locks),
    isCurrent ? survey.holders : readSlotHolders(tx.db),
    isCurrent || ownRuns.length === 0
      ? []
      : mostUrgent(tx.db, { testOwner, inRuns: ownRuns, skip, limit: chosen.length }),
  ]);

  const accessTo = (name: string): Access => {
    const lock = limitLock(name);
    return tx.holds(lock) ? "alone" : tx.holds(shared(lock)) ? "shared" : "none";
  };
  const isLocked = ({ run }: ReadyRow): boolean => tx.holds(runLock(run));
  const isLost = (row: ReadyRow): boolean =>
    !isLocked(row) ||
    holders.some(
      ({ run, taskId, mapIndex }) =>
        run === row.run && taskId === row.task_id && mapIndex === row.map_index,
    );
  const locked = await requestsOf(replaceLost(chosen, isLost, standIns));
  const { admitted, lacking } = admitRequests(locked, holders, runners, accessTo);
  return {
    rows: admitted.map(({ row }) => row),
    now,
    // A limit that many share would never be free for one who only tries it.
    locks: [...roomy, ...[...lacking].map(limitLock)],
    busyRuns: chosen.filter((row) => !isLocked(row)).map(({ run }) => run),
  };
}
