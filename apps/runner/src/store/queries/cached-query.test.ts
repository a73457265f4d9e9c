import fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { databases, openTestStore } from "../../../test/stores.ts";
import { cachedQuery } from "./cached-query.ts";

describe.each(databases)("on $name", (database) => {
  async function pools() {
    const store = await openTestStore(database, () => 0);
    onTestFinished(() => store.close());
    const rows = ["a", "b", "c", "d"].map((name, slots) => ({ name, slots, description: name }));
    await store.db.insertInto("pool").values(rows).execute();
    let builds = 0;
    const build = ({ names, range: { least, most } }) => {
      builds++;
      // The values stand in another order than in the object, and one stands twice.
      let query = store.db.selectFrom("pool").select("name").orderBy("name");
      if (most !== undefined) query = query.where("slots", "<=", most);
      if (least !== undefined) query = query.where("slots", ">=", least);
      return query.where("name", "in", names).where("description", "in", names);
    };
    const find = async (name, values) =>
      (await cachedQuery(store.db, name, values, build)).rows.map((row) => row.name);
    return { db: store.db, build, find, builds: () => builds };
  }

  test("any values give the rows of a statement that is built afresh", async () => {
    const { build, find } = await pools();
    const bound = fc.option(fc.nat(4), { nil: undefined });
    const values = fc.record(
      {
        names: fc.array(fc.constantFrom("a", "b", "c", "d", "?", "$1", "'"), { minLength: 1 }),
        range: fc.record({ least: bound, most: bound }, { noNullPrototype: true }),
      },
      { noNullPrototype: true },
    );
    const property = fc.asyncProperty(values, async (each) => {
      const fresh = await build(each).execute();
      expect(await find("any", each)).toEqual(fresh.map((row) => row.name));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test("a statement is built once for each name and shape", async () => {
    const { find, builds } = await pools();
    expect(await find("one", { names: ["a", "b"], range: { least: 1 } })).toEqual(["b"]);
    expect(await find("one", { names: ["c", "d"], range: { least: 0 } })).toEqual(["c", "d"]);
    expect(builds()).toBe(1);
    expect(await find("one", { names: ["c", "d"], range: { most: 2 } })).toEqual(["c"]);
    expect(await find("one", { names: ["d"], range: { least: 0 } })).toEqual(["d"]);
    expect(await find("two", { names: ["d"], range: { least: 0 } })).toEqual(["d"]);
    expect(builds()).toBe(4);
  });

  test("an SQL expression or a long list is never cached", async () => {
    const { find, builds } = await pools();
    const names = ["a", "b", "c"];
    expect(await find("raw", { names, range: { least: sql`1 + 1` } })).toEqual(["c"]);
    expect(await find("raw", { names, range: { least: sql`1 - 1` } })).toEqual(names);
    const long = { names: [...Array(300).fill("z"), "a"], range: {} };
    expect([await find("long", long), await find("long", long)]).toEqual([["a"], ["a"]]);
    expect(builds()).toBe(4);
  });

  test("null is a value like any other, and an undefined field is left alone", async () => {
    const { db } = await pools();
    await db.insertInto("variable").values({ key: "k", sealed: "", description: "" }).execute();
    const set = async (fields) => {
      await cachedQuery(db, "set", fields, (own) => db.updateTable("variable").set(own));
      return db.selectFrom("variable").select(["description", "sealed"]).executeTakeFirst();
    };
    expect(await set({ description: null, sealed: "1" })).toEqual({
      description: null,
      sealed: "1",
    });
    expect(await set({ description: "x", sealed: "2" })).toEqual({ description: "x", sealed: "2" });
    expect(await set({ description: undefined, sealed: "3" })).toEqual({
      description: "x",
      sealed: "3",
    });
  });
});
