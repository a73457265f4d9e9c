import { expect, test } from "vitest";
import { complaint } from "../../test/files.ts";
import { fromRows } from "../index.ts";

test("takes the types from all the values", async () => {
  const rows = [
    { a: 1, b: 1, c: 1n, d: "", e: true, f: new Date(-1) },
    { a: 2, b: 1.5, c: 2n, d: null, e: false, f: new Date(0) },
  ];
  expect(await fromRows(rows).describe()).toEqual({
    a: "int",
    b: "float",
    c: "bigint",
    d: "text?",
    e: "boolean",
    f: "timestamp",
  });
  expect(await fromRows(rows).rows()).toEqual(rows);
});

test("the first row may hold any line end", async () => {
  for (const text of ["a\r", "a\r\nb", "\n"]) {
    expect(await fromRows([{ text }, { text }]).rows()).toEqual([{ text }, { text }]);
  }
});

test("does not see later changes to the list", async () => {
  const rows = [{ n: 1 }];
  const frame = fromRows(rows);
  rows[0].n = 2;
  expect(await frame.rows()).toEqual([{ n: 1 }]);
});

test("drains a source once, however often its rows are checked", async () => {
  let drained = 0;
  const source = {
    describe: async () => ({ n: "int" }),
    async *batches() {
      drained++;
      yield* [[{ n: 1 }], [{ n: 2 }]];
    },
  };
  const frame = fromRows(source)
    .check({ minRows: 1 })
    .check("small", (c) => c.n.lt(2));
  expect(await complaint(frame.rows())).toContain("failed for 1 row");
  expect(drained).toBe(1);
});

test("passes on the failure of a source", async () => {
  const source = {
    describe: async () => ({ n: "int" }),
    async *batches() {
      yield [{ n: 1 }];
      throw new Error("The connection was lost.");
    },
  };
  await expect(fromRows(source).rows()).rejects.toThrow("The connection was lost.");
});

test.each([
  [[], undefined, /no rows to take the columns from/],
  [[{ n: null }], undefined, /Every row has null/],
  [[{ n: 1 }, { n: "a" }], undefined, /Row 2 has "a"/],
  [[{ n: Number.NaN }], undefined, /cannot hold NaN/],
  [[{ n: new Date(Number.NaN) }], undefined, /cannot hold/],
  [[{ n: { a: 1 } }], undefined, /flattenJson/],
  [[{ n: 2 ** 60 }], { n: "bigint" }, /cannot hold/],
  [[{ n: 1.5 }], { n: "int" }, /row 1, column "n": "1.5" is not a valid int/],
  [[{}], { n: "int" }, /does not allow null/],
  ["rows", undefined, /a list of objects/],
])("refuses %o", async (rows, columns, words) => {
  expect(await complaint(() => fromRows(rows, columns).rows())).toMatch(words);
});

test("asking for the columns leaves a stream that flows only once unread", async () => {
  const stream = (async function* () {
    yield [{ n: 1 }, { n: 2 }];
  })();
  const frame = fromRows({ describe: async () => ({ n: "int" }), batches: () => stream }).check({
    minRows: 1,
  });
  const totals = frame.groupBy().aggregate((a) => ({ least: a.min("n") }));
  expect(await frame.describe()).toEqual({ n: "int" });
  expect(await totals.describe()).toEqual({ least: "int" });
  expect(await frame.rows()).toEqual([{ n: 1 }, { n: 2 }]);
});

test("text follows its column's decimal mark, and a number does not", async () => {
  const frame = fromRows([{ x: 1.234 }, { x: "1.234" }, { x: "2,5" }], { x: "float" });
  expect(await frame.rows()).toEqual([{ x: 1.234 }, { x: 1234 }, { x: 2.5 }]);
});
