import { existsSync, renameSync } from "node:fs";
import { sql } from "kysely";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { storedFingerprint } from "../src/store/queries/secrets.ts";
import { putSetting } from "../src/store/queries/settings.ts";
import { openedBytes } from "../src/store/sealing/columns.ts";
import { executeAsStored } from "../src/store/sealing/dialect.ts";
import { hasClearValues, sealOldValues } from "../src/store/sealing/old-values.ts";
import { clearValuesIn } from "./clear-values.ts";
import { postgresUrl, query } from "./postgres.ts";
import { createProject } from "./project.ts";
import { databases, openTestStore, TEST_KEYS } from "./stores.ts";
import { restoredProject } from "./upgrade/project.ts";

describe.each(databases)("on $name", (database) => {
  const change = (work) => ({ dag_id: "d", kind: "cancel", total: 0, done: 0, work }) as const;
  async function open() {
    const store = await openTestStore(database, () => 0);
    onTestFinished(() => store.close());
    const select = store.db.selectFrom("bulk_change").select("work").orderBy("id");
    const texts = (rows) => rows.map(({ work }) => work);
    return {
      store,
      insert: (db, works) => db.insertInto("bulk_change").values(works.map(change)),
      read: async () => texts(await select.execute()),
      stored: async () => texts((await executeAsStored(store.db, select.compile())).rows),
    };
  }

  test("a value comes back whole, SQL knows its size, and a changed one is refused", async () => {
    const { store, insert, read, stored } = await open();
    const works = ["1", "12", "123", '"한글"', JSON.stringify("x".repeat(70_001))];
    await store.write(({ db }) => insert(db, works).execute());
    expect(await read()).toEqual(works);
    expect((await stored()).filter((text) => !text.startsWith("sealed:"))).toEqual([]);
    const sizes =
      await sql`select ${openedBytes("work")} as n from bulk_change order by id`.execute(store.db);
    expect(sizes.rows.map(({ n }) => n)).toEqual(works.map((work) => Buffer.byteLength(work)));

    await sql`update bulk_change set work = work || 'AAAA'`.execute(store.db);
    await expect(read()).rejects.toMatchObject({ code: "secret/damaged" });
  });

  test("the first write that commits names the store's key", async () => {
    const { store, insert } = await open();
    const undone = store.write(async ({ db }) => {
      for (const work of ["1", "2"]) await insert(db, [work]).execute();
      throw new Error("undone");
    });
    await expect(undone).rejects.toThrow("undone");
    expect(await storedFingerprint(store.db)).toBeUndefined();
    await store.write(({ db }) => insert(db, ["3"]).execute());
    expect(await storedFingerprint(store.db)).toBe(TEST_KEYS.find().fingerprint);
  });

  test("old values are sealed in batches, which go on where they were cut off", async () => {
    const { store, insert, read, stored } = await open();
    const works = Array.from({ length: 2100 }, (_, index) => String(index));
    await executeAsStored(store.db, insert(store.db, works).compile());
    await putSetting(store.db, "clear_values", '{"table":0}');
    let writes = 0;
    const write = (...args) => (writes++ ? Promise.reject(new Error("cut")) : store.write(...args));
    await expect(sealOldValues({ ...store, write })).rejects.toThrow("cut");
    const clear = async () => (await stored()).filter((text) => !text.startsWith("sealed:"));
    expect(await clear()).toHaveLength(1100);
    expect(await read()).toEqual(works);

    expect(await sealOldValues(store)).toBe(true);
    expect([await clear(), await read(), await hasClearValues(store.db)]).toEqual([
      [],
      works,
      false,
    ]);
  });
});

const DAG = `import { z } from "zod";
export default defineDag({ id: "d", params: z.object({ city: z.string() }) }, (dag) => {
  const list = dag.task("list", { v: variable("word"), city: dag.params.get("city") }, ({ v, city }) => [v + "-result", city + "-item"]);
  dag.task("use", { item: each(list) }, ({ item }) => (note("used", item), item));
});`;

test("no value of a run lies in clear, and they outlast a change of key but not its loss", async () => {
  const project = createProject({ "d.ts": DAG });
  const keyFile = project.path(".millrace/secret.key");
  const runTest = (city) => project.ok("dags", "test", "d", "-c", JSON.stringify({ city }));
  const confs = async () => (await project.json("dags", "list-runs", "d")).map(({ conf }) => conf);
  await project.ok("variables", "set", "word", "zebrafish");
  await runTest("Valparaiso");
  expect(await clearValuesIn(project, ["zebrafish", "Valparaiso"])).toEqual([]);

  const change = (...flags) => project.run("db", "change-key", ...flags);
  renameSync(keyFile, project.path("first.key"));
  project.write("wrong.key", "w".repeat(32));
  expect((await change("--old-key-file", "wrong.key")).code).toBe(1);
  expect(existsSync(keyFile)).toBe(false);
  expect((await change("--old-key-file", "first.key")).code).toBe(0);
  await runTest("Quito");
  renameSync(keyFile, project.path("second.key"));
  project.env.MILLRACE_SECRET_KEY = "third-".repeat(6);
  expect((await change("--old-key-file", "second.key")).code).toBe(0);
  expect(await confs()).toEqual([{ city: "Quito" }, { city: "Valparaiso" }]);
  expect(project.notes("used")).toContain("zebrafish-result");

  delete project.env.MILLRACE_SECRET_KEY;
  expect((await project.run("scheduler")).stderr).toContain("db change-key");
  expect((await change("--lost", "--yes")).stdout).toBe("Deleted variable word\n");
  expect(await confs()).toEqual([null, null]);
  await project.ok("variables", "set", "word", "again");
  await runTest("Lima");
});

test.skipIf(!postgresUrl)(
  "a machine that only migrates makes no key for the old results",
  async () => {
    const { project } = await restoredProject("0.1.0", "postgres");
    const url = project.env.MILLRACE_DATABASE_URL;
    await query(url, "delete from millrace.connection; delete from millrace.variable");
    const passing = createProject({}, { MILLRACE_DATABASE_URL: url });
    expect((await passing.ok("db", "migrate")).stderr).toContain("not encrypted yet");
    expect(passing.has(".millrace/secret.key")).toBe(false);
    // A write that is open in another database must not keep the old rows in this one's files.
    const neighbour = new pg.Client(postgresUrl);
    await neighbour.connect();
    onTestFinished(() => neighbour.end());
    await neighbour.query("begin; select txid_current()");
    await project.scheduler();
    expect(await clearValuesIn(project, ["2+4 by old code", "Lima"])).toEqual([]);
  },
);

test.skipIf(!postgresUrl)(
  "a laptop's test does not decide the key of a shared database",
  async () => {
    const { project } = await restoredProject("0.1.0", "postgres");
    const url = project.env.MILLRACE_DATABASE_URL;
    await query(url, "delete from millrace.connection; delete from millrace.variable");
    const env = { MILLRACE_DATABASE_URL: url, MILLRACE_VAR_WORD: "zebrafish" };
    const laptop = createProject({ "d.ts": DAG }, env);
    await laptop.ok("dags", "test", "d", "-c", '{"city":"Valparaiso"}');
    // By now the laptop has a key file, with which it must not seal the history either.
    expect((await laptop.ok("db", "migrate")).stderr).toContain("not encrypted yet");
    await project.scheduler();
    expect(await clearValuesIn(project, ["Lima", "Valparaiso", "zebrafish"])).toEqual([]);
  },
);
