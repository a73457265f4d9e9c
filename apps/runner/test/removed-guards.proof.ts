// The simulation must fail once a guard of the engine is taken away, and for the reason that fits.
import { afterEach, describe, expect, test, vi } from "vitest";
import { admitRequests } from "../src/scheduling/shared-limits.ts";
import { claimInterval, listClaims } from "../src/store/queries/claims.ts";
import { startTries } from "../src/store/queries/leases.ts";
import { findRunAhead } from "../src/store/queries/state.ts";
import { dagLock, limitLock, runLock, shared } from "../src/store/locks.ts";
import { simulate } from "./simulation/simulate.ts";
import { databases } from "./stores.ts";

vi.mock("../src/scheduling/shared-limits.ts", { spy: true });
vi.mock("../src/store/queries/claims.ts", { spy: true });
vi.mock("../src/store/queries/leases.ts", { spy: true });
vi.mock("../src/store/queries/state.ts", { spy: true });
// A search may go through many seeds.
vi.setConfig({ testTimeout: 600_000 });
afterEach(() => void vi.resetAllMocks());

const [sqlite, postgres] = databases;
const SEEDS = 40;

/**
 * Gives the first broken promise that matches, or else all that were broken. The first seed is one
 * that found it quickly, and a change of the engine may leave that to a later one.
 */
async function firstCatch(database, first, promise, options) {
  const others = [];
  for (let seed = first; seed < first + SEEDS; seed++) {
    const error = await simulate(database, seed, options).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (error && promise.test(error.message)) return error.message;
    if (error) others.push(error.message);
  }
  return others.join("\n");
}

/** The database with all locks of the example's kind taken as shared, so that they keep nobody out. */
function withoutLocksLike(example) {
  const kindOf = (lock) => Math.floor(lock / 2 ** 48);
  const weaken = (lock) => (kindOf(lock) === kindOf(example) ? shared(lock) : lock);
  const weakened = (open) => ({
    ...open,
    waitFor: (locks) => open.waitFor(locks.map(weaken)),
    async tryLocks(locks) {
      const { taken, now } = await open.tryLocks(locks.map(weaken));
      return { taken: locks.filter((lock) => taken.includes(weaken(lock))), now };
    },
  });
  return {
    async copy() {
      const { driver, drop } = await postgres.copy();
      const transaction = (work) => driver.transaction((open) => work(weakened(open)));
      return { driver: { ...driver, transaction }, drop };
    },
  };
}

describe.skipIf(!postgres)("among interleaved writes, the simulation notices", () => {
  // The database's own check of each write's lock is off, or it would object first.
  const options = { interleaves: true, guardsLocks: false };

  test.each([
    { what: "limits", like: limitLock(""), seed: 7, promise: /is over its/ },
    // Nearly always, a write finds its task changed before any harm reaches the referee.
    { what: "runs", like: runLock(1), seed: 12, promise: /in the state that it expects/ },
  ])("that $what have no locks", async ({ like, seed, promise }) => {
    expect(await firstCatch(withoutLocksLike(like), seed, promise, options)).toMatch(promise);
  });

  test("that slots are not counted again under the lock", async () => {
    admitRequests.mockImplementation((admitted) => ({ admitted, lacking: new Set() }));
    expect(await firstCatch(postgres, 8, /is over its/, options)).toMatch(/is over its/);
  });
});

test.skipIf(!postgres)("the database notices that DAGs have no locks", async () => {
  await expect(simulate(withoutLocksLike(dagLock("")), 1)).rejects.toThrow("without its lock");
});

describe("the referee notices", () => {
  const expectCatch = async (seed, promise) =>
    expect(await firstCatch(sqlite, seed, promise)).toMatch(promise);

  test("that an interval needs no claim", async () => {
    claimInterval.mockResolvedValue(true);
    listClaims.mockResolvedValue([]);
    await expectCatch(1, /has a run of its own/);
  });

  test("that runs do not take turns at the state", async () => {
    findRunAhead.mockResolvedValue(undefined);
    await expectCatch(9, /use the state at once/);
  });

  test("that a delivery starts a task which has left the queue", async () => {
    const leases = await vi.importActual("../src/store/queries/leases.ts");
    startTries.mockImplementation(async (db, tasks, ...rest) => {
      for (const { token } of tasks.deliveries ?? [])
        await db
          .updateTable("task_instance")
          .set({ state: "queued" })
          .where("lease_token", "=", token)
          .execute();
      return leases.startTries(db, tasks, ...rest);
    });
    await expectCatch(1, /two live tries/);
  });
});
