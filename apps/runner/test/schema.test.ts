import { createHash } from "node:crypto";
import { MANIFEST_FORMAT } from "@millrace/core/engine";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { RESERVE_TABLE } from "../src/store/drivers/postgres-reserve.ts";
import { firstRelease } from "../src/store/schema/migrations/first-release.ts";
import { TABLE_NAMES } from "../src/store/schema/tables.ts";
import { upgradeManifest } from "../src/store/schema/upgrade-manifest.ts";
import { databases, openTestStore } from "./stores.ts";

// Users' databases hold this format, so a change of schema must be a further migration.
test("the first migration stays as it was released", async () => {
  const hash = createHash("sha256");
  await firstRelease({
    serial: ["$", "{serial}"].join(""),
    run: (statements) => hash.update(statements.trimStart().replace(/\s+/g, " ")),
  });
  expect(hash.digest("hex").slice(0, 16)).toBe("030915763a4f577f");
});

test.each(databases)("backups and copies list every table of $name", async (database) => {
  const store = await openTestStore(database, Date.now);
  onTestFinished(store.close);
  const tables = await store.db.introspection.getTables();
  const names = tables.map(({ name }) => name).filter((name) => name !== RESERVE_TABLE);
  expect(TABLE_NAMES.toSorted()).toEqual(names.sort());
});

test("a table is copied after those that it refers to", async () => {
  const store = await openTestStore(databases[0], Date.now);
  onTestFinished(store.close);
  const { rows } = await sql`
    select child.name as child, link."table" as parent
    from sqlite_master child, pragma_foreign_key_list(child.name) link`.execute(store.db);
  expect(rows).toContainEqual({ child: "run", parent: "dag" });
  expect(
    rows.filter(({ child, parent }) => TABLE_NAMES.indexOf(child) < TABLE_NAMES.indexOf(parent)),
  ).toEqual([]);
});

test("a manifest without a format is upgraded, and a newer one is refused by name", () => {
  const upgraded = upgradeManifest({ id: "sales", tasks: [] });
  expect(upgraded).toMatchObject({ id: "sales", format: MANIFEST_FORMAT, runtime: "node" });
  expect(upgradeManifest(upgraded)).toBe(upgraded);
  expect(() => upgradeManifest({ id: "sales", format: MANIFEST_FORMAT + 1 })).toThrow(
    /DAG "sales" was stored by a newer release/,
  );
});
