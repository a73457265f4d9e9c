// Several runners grant slots at once, and none sees what the others have yet to commit. Far below
// a limit that does no harm. Only near it must they take turns.
import { type SlotHolder, type SlotLimits, type SlotUser, slotBlocker, slotsOf } from "./slots.ts";

export interface Request {
  readonly user: SlotUser;
  readonly limits: SlotLimits;
}

/** A limit whose slots the tasks of several runs take. */
interface SharedLimit {
  readonly name: string;
  readonly size: number;
  count(users: readonly SlotUser[]): number;
}

/** A runner has a limit "alone" while no other grants under it, and else at best "shared". */
export type Access = "alone" | "shared" | "none";

function sharedLimitsOf({ user: { pool, dagId, taskId }, limits }: Request): SharedLimit[] {
  const inDag = (users: readonly SlotUser[]) => users.filter((user) => user.dagId === dagId);
  const all: SharedLimit[] = [
    {
      name: `pool ${pool}`,
      size: limits.poolSlots ?? Infinity,
      count: (users) => slotsOf(users.filter((user) => user.pool === pool)),
    },
    {
      name: `dag ${dagId}`,
      size: (limits.isPerRun ? null : limits.maxActiveTasks) ?? Infinity,
      count: (users) => inDag(users).length,
    },
    {
      name: `task ${dagId} ${taskId}`,
      size: limits.concurrencyInDag ?? Infinity,
      count: (users) => inDag(users).filter((user) => user.taskId === taskId).length,
    },
  ];
  return all.filter(({ size }) => size < Infinity);
}

/**
 * Half of a limit is split among the runners. Each may grant its share in one step without the
 * others knowing, as long as it leaves room for the shares of all those others.
 */
function isRoomy(
  limit: SharedLimit,
  holders: readonly SlotUser[],
  granted: readonly SlotUser[],
  runners: number,
): boolean {
  const share = Math.floor(limit.size / (2 * runners));
  const wanted = limit.count(granted);
  return wanted <= share && limit.count(holders) + wanted + (runners - 1) * share <= limit.size;
}

/** Tells, for each limit by its name, which access it takes to grant all these requests. */
export function accessNeeded(
  requests: readonly Request[],
  holders: readonly SlotUser[],
  runners: number,
): Map<string, Access> {
  const users = requests.map(({ user }) => user);
  const needed = new Map<string, Access>();
  for (const limit of requests.flatMap(sharedLimitsOf)) {
    if (needed.get(limit.name) === "alone") continue;
    needed.set(limit.name, isRoomy(limit, holders, users, runners) ? "shared" : "alone");
  }
  return needed;
}

/**
 * Keeps the requests that may be granted with the access that the runner has. `holders` must have
 * been read with that access. `lacking` names the limits that it needs alone for the others.
 */
export function admitRequests<Each extends Request>(
  requests: readonly Each[],
  holders: readonly SlotHolder[],
  runners: number,
  accessTo: (limit: string) => Access,
): { admitted: Each[]; lacking: Set<string> } {
  const admitted: Each[] = [];
  const granted: SlotHolder[] = [];
  const lacking = new Set<string>();
  for (const request of requests) {
    const { user, limits } = request;
    if (slotBlocker(user, limits, [...holders, ...granted])) continue;
    const closed = sharedLimitsOf(request).filter((limit) => {
      const access = accessTo(limit.name);
      if (access !== "shared") return access === "none";
      return !isRoomy(limit, holders, [...granted, user], runners);
    });
    for (const limit of closed) if (limit.count(granted) === 0) lacking.add(limit.name);
    if (closed.length > 0) continue;
    admitted.push(request);
    granted.push({ isStopping: false, ...user });
  }
  return { admitted, lacking };
}
