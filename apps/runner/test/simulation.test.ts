// MILLRACE_TEST_SEEDS=5000 runs more seeds, and MILLRACE_TEST_FIRST_SEED begins at another.
import { describe, expect, test, vi } from "vitest";
import { simulate } from "./simulation/simulate.ts";
import { databases } from "./stores.ts";

// The wider of the random maps are then changed by batches.
vi.mock("../src/runs/item-batch.ts", () => ({ ITEMS_PER_BATCH: 2 }));

const first = Number(process.env.MILLRACE_TEST_FIRST_SEED ?? 1);
const count = Number(process.env.MILLRACE_TEST_SEEDS ?? 200);
const seeds = Array.from({ length: count }, (_, index) => first + index);

describe.each(databases)("on $name", (database) => {
  // Each statement on Postgres is a round trip, so it gets a tenth of the seeds.
  test.each(database.name === "Postgres" ? seeds.slice(0, Math.ceil(count / 10)) : seeds)(
    "the engine keeps its promises with seed %i",
    async (seed) => {
      expect((await simulate(database, seed)).tries).toBeGreaterThan(0);
    },
  );

  test("a seed repeats exactly", async () => {
    expect(await simulate(database, first)).toEqual(await simulate(database, first));
  });
});
