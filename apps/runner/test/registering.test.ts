import { describe, expect, onTestFinished, test } from "vitest";
import { COPY_WAITS_MS, RECLAIM_MS } from "../src/loader/dag-owners.ts";
import { registerFiles } from "../src/loader/register-files.ts";
import { dagIdsOutOfStep } from "../src/store/queries/dag-files.ts";
import { findDag } from "../src/store/queries/dags.ts";
import { databases, openTestStore } from "./stores.ts";
import { dagOf, fileOf, manifestOf } from "./world.ts";

const manifest = await manifestOf(dagOf({}, () => {}));

async function setUp(database) {
  const clock = { now: 0 };
  const store = await openTestStore(database, () => clock.now);
  onTestFinished(() => store.close());
  /** Gives the owner of the DAG afterwards. The scheduler's regular look follows each change. */
  const change = async (added, gone = []) => {
    const files = added.map((path) => ({ ...fileOf(manifest), path }));
    await store.write(async (tx) => {
      await registerFiles(tx, files, gone, { isScheduled: true });
      await registerFiles(tx, [], [], { isScheduled: true, dagIds: await dagIdsOutOfStep(tx.db) });
    });
    const { file, status } = await findDag(store.db, manifest.id);
    return status === "active" ? file : status;
  };
  return { clock, store, change };
}

describe.each(databases)("on $name", (database) => {
  test("a copy waits for the file that is away, and gives the DAG back unless that stays away", async () => {
    const { clock, change } = await setUp(database);
    await change(["sales"]);
    expect(await change(["copy"])).toBe("sales");
    expect(await change([], ["sales"])).toBe("missing");
    expect(await change(["copy"])).toBe("missing");
    clock.now += COPY_WAITS_MS;
    expect(await change([])).toBe("copy");
    expect(await change(["sales"])).toBe("sales");

    await change([], ["sales"]);
    expect(await change(["moved"])).toBe("moved");
    await change([], ["moved"]);
    clock.now += RECLAIM_MS;
    expect(await change([])).toBe("copy");
    expect(await change(["moved"])).toBe("copy");
  });

  test("a file that was replaced in one go gets its DAG back too", async () => {
    const { change } = await setUp(database);
    await change(["sales"]);
    expect(await change(["old"], ["sales"])).toBe("old");
    expect(await change(["sales"])).toBe("sales");
  });
});

test("saving a file reads as many rows among 200 others as among 2", async () => {
  const rowsRead = async (count) => {
    const { store } = await setUp(databases[0]);
    const files = Array.from({ length: count + 1 }, (_, n) => fileOf({ ...manifest, id: `d${n}` }));
    await store.write((tx) => registerFiles(tx, files.slice(1), []));
    let rows = 0;
    const counter = {
      transformQuery: ({ node }) => node,
      transformResult: async ({ result }) => ((rows += result.rows.length), result),
    };
    await store.write((tx) =>
      registerFiles({ ...tx, db: tx.db.withPlugin(counter) }, [files[0]], []),
    );
    return rows;
  };
  expect(await rowsRead(200)).toBe(await rowsRead(2));
});
