import { expect, test } from "vitest";
import { parseColumnType } from "./column-type.ts";
import { createTableFile, summariseTables } from "./table-file.ts";
import { defineTable } from "./table.ts";

test.each([
  ["int", { kind: "int", nullable: false }],
  ["varchar(80)?", { kind: "varchar", length: 80, nullable: true }],
  ["decimal(38, 0)", { kind: "decimal", precision: 38, scale: 0, nullable: false }],
])("takes %s apart", (type, parsed) => {
  expect(parseColumnType(type, "c")).toEqual(parsed);
});

test.each(["integer", "int??", "varchar(0)", "decimal(39,0)", "decimal(2,3)", undefined])(
  "%s is no column type",
  (type) => {
    const columns = { age: type };
    expect(() => defineTable({ name: "t", columns })).toThrow('Column "age" has the unknown type');
  },
);

test("a table needs a name and a column", () => {
  expect(() => defineTable({ name: "t", columns: {} })).toThrow("at least one column");
  expect(() => defineTable({ name: "", columns: { a: "int" } })).toThrow("needs a name");
});

const fields = { path: "a.csv", format: "csv", columns: { n: "int" }, rowCount: 9 } as const;
const table = createTableFile(fields, [["1"]]);

test("a preview is recorded on request, and is no part of the value", () => {
  expect(JSON.parse(JSON.stringify(table))).toEqual(fields);
  expect(summariseTables(table, true)).toEqual([{ ...fields, preview: [["1"]] }]);
  expect(summariseTables(table, false)).toEqual([{ ...fields, preview: null }]);
});

test("finds the tables inside a result, up to twenty", () => {
  const result = { list: [table], map: new Map([["a", table]]), other: { path: "b.csv" } };
  expect(summariseTables(result, true)).toHaveLength(2);
  expect(summariseTables(Array(50).fill(table), true)).toHaveLength(20);
});
