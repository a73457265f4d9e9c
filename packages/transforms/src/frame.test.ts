import fc from "fast-check";
import { expect, test } from "vitest";
import { file, output } from "../test/files.ts";
import { fromRows, readCsv, readTable, when } from "./index.ts";

const SEED = 20240521;
const runs = (numRuns) => ({ seed: SEED, numRuns, endOnFailure: true });

const columns = { k: "text?", a: "int?", b: "int" } as const;
const row = fc.record(
  {
    k: fc.constantFrom("x", "y", "", "é", null),
    a: fc.option(fc.integer({ min: -3, max: 3 }), { freq: 4 }),
    b: fc.integer({ min: 0, max: 5 }),
  },
  { noNullPrototype: true },
);
const table = fc.array(row, { maxLength: 25, size: "max" });

function order(column, direction = "asc") {
  return ({ [column]: x }, { [column]: y }) => {
    if (x === y) return 0;
    if (x === null || y === null) return x === null ? 1 : -1;
    return x < y === (direction === "asc") ? -1 : 1;
  };
}
const group = (rows, { k }) => rows.filter((other) => other.k === k);
const firsts = (rows, keys) =>
  rows.filter(
    (r, i) => rows.findIndex((other) => keys.every((key) => other[key] === r[key])) === i,
  );
const present = (rows) => rows.flatMap(({ a }) => a ?? []);
const sum = (rows) => (present(rows).length > 0 ? present(rows).reduce((x, y) => x + y) : null);
const matches = (rows, { k }) => (k === null ? [] : group(rows, { k }));

/** Each step on a frame, and on a plain list. All keep the columns, so that they can be chained. */
const STEPS = {
  filter: ({ n }) => [
    (f) => f.filter((c) => c.a.lt(n).or(c.k.eq("x"))),
    (rows) => rows.filter(({ a, k }) => (a !== null && a < n) || k === "x"),
  ],
  filterNot: () => [
    (f) => f.filter((c) => c.a.isIn([0, 1]).not()),
    (rows) => rows.filter(({ a }) => a !== null && a !== 0 && a !== 1),
  ],
  dropNulls: ({ column }) => [
    (f) => f.dropNulls(column),
    (rows) => rows.filter((r) => r[column] !== null),
  ],
  derive: ({ n }) => [
    (f) =>
      f.derive((c) => ({ a: when(c.b.gt(n), c.a.minus(c.b)).otherwise(null), b: c.a.orElse(n) })),
    (rows) => rows.map(({ k, a, b }) => ({ k, a: b > n && a !== null ? a - b : null, b: a ?? n })),
  ],
  sort: ({ column, direction }) => [
    (f) => f.sort(column, direction),
    (rows) => rows.toSorted(order(column, direction)),
  ],
  sortByTwo: () => [
    (f) => f.sort([["k", "desc"], "a"]),
    (rows) => rows.toSorted(order("a")).toSorted(order("k", "desc")),
  ],
  limit: ({ n }) => [(f) => f.limit(n * 5, { offset: n }), (rows) => rows.slice(n, n * 6)],
  distinct: ({ column }) => [(f) => f.distinct(column), (rows) => firsts(rows, [column])],
  distinctRows: () => [(f) => f.distinct(), (rows) => firsts(rows, ["k", "a", "b"])],
  keepLatest: () => [
    (f) => f.keepLatest({ key: ["k"], by: "a" }),
    (rows) => rows.filter((r) => group(rows, r).toReversed().toSorted(order("a", "desc"))[0] === r),
  ],
  union: ({ other }) => [
    (f) => fromRows(other, columns).union(f.select("b", "a", "k")),
    (rows) => [...other, ...rows].map((r) => ({ ...r })),
  ],
  sum: () => [
    (f) => f.groupBy("k").aggregate((g) => ({ a: g.sum("a"), b: g.countDistinct("a") })),
    (rows) =>
      firsts(rows, ["k"]).map((r) => ({
        k: r.k,
        a: sum(group(rows, r)),
        b: new Set(present(group(rows, r))).size,
      })),
  ],
  ends: () => [
    (f) => f.groupBy("k").aggregate((g) => ({ a: g.last("a"), b: g.first("b") })),
    (rows) => firsts(rows, ["k"]).map((r) => ({ k: r.k, a: group(rows, r).at(-1).a, b: r.b })),
  ],
  running: () => [
    (f) =>
      f.window({ partitionBy: ["k"], orderBy: ["b"] }, (w) => ({
        a: w.running.sum("a"),
        b: w.rank(),
      })),
    (rows) =>
      rows.map((r) => {
        const own = group(rows, r).toSorted(order("b"));
        return {
          k: r.k,
          a: sum(own.slice(0, own.indexOf(r) + 1)),
          b: own.findIndex(({ b }) => b === r.b) + 1,
        };
      }),
  ],
  neighbours: () => [
    (f) =>
      f.window({}, (w) => ({ k: w.fillForward("k"), a: w.lag("a"), b: w.rolling(2).max("b") })),
    (rows) =>
      rows.map((r, i) => ({
        k: rows.slice(0, i + 1).findLast(({ k }) => k !== null)?.k ?? null,
        a: rows[i - 1]?.a ?? null,
        b: Math.max(r.b, rows[i - 1]?.b ?? -Infinity),
      })),
  ],
  join: ({ other, how }) => [
    (f) =>
      f
        .drop("a")
        .join(fromRows(other, columns).drop("b"), { on: ["k"], how, expect: "many-to-many" })
        .derive((c) => ({ b: c.b.orElse(0) })),
    (rows) => [
      ...rows.flatMap((r) => {
        const found = matches(other, r);
        return (found.length > 0 || how === "inner" ? found : [{ a: null }]).map(({ a }) => ({
          ...r,
          a,
        }));
      }),
      ...other
        .filter((r) => how === "full" && matches(rows, r).length === 0)
        .map((r) => ({ ...r, b: 0 })),
    ],
  ],
  match: ({ other, n }) => [
    (f) => f[n % 2 ? "keepMatching" : "dropMatching"](fromRows(other, columns), { on: ["k"] }),
    (rows) => rows.filter((r) => matches(other, r).length > 0 === (n % 2 === 1)),
  ],
  unpivot: () => [
    (f) =>
      f
        .unpivot(["b", "a"], { name: "name", value: "value" })
        .rename({ value: "a" })
        .derive((c) => ({ b: when(c.name.eq("a"), 1).otherwise(0) }))
        .drop("name"),
    (rows) =>
      rows.flatMap(({ k, a, b }) => [
        { k, a: b, b: 0 },
        { k, a, b: 1 },
      ]),
  ],
};

const step = fc.record({
  name: fc.constantFrom(...Object.keys(STEPS)),
  n: fc.integer({ min: 0, max: 3 }),
  column: fc.constantFrom("k", "a", "b"),
  direction: fc.constantFrom("asc", "desc"),
  how: fc.constantFrom("inner", "left", "full"),
  other: fc.array(row, { maxLength: 4 }),
});

test("any chain of steps gives the rows of a plain model, in their order", async () => {
  const chain = fc.array(step, { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(table, chain, async (rows, steps) => {
    let [frame, model] = [fromRows(rows, columns), rows];
    for (const chosen of steps) {
      const [onFrame, onList] = STEPS[chosen.name](chosen);
      [frame, model] = [onFrame(frame), onList(model)];
    }
    expect(await frame.rows()).toEqual(model);
  });
  await fc.assert(property, runs(80));
});

test("rows keep their order when several threads read them", async () => {
  const count = 300_000;
  const lines = Array.from({ length: count }, (_, n) => `${n},${n % 3},${"x".repeat(40)}\n`);
  const half = (from, to) => file(`n,k,pad\n${lines.slice(from, to).join("")}`);
  const path = [half(0, count / 2), half(count / 2)];
  const stored = await readCsv({ path, columns: { n: "int", k: "int" } }).writeParquet(output());
  const misplaced = readTable(stored)
    .join(fromRows([0, 1, 2].map((k) => ({ k }))), { on: ["k"] })
    .sort("k")
    .window({}, (w) => ({ place: w.rowNumber() }))
    .filter((c) =>
      c.n.ne(
        c.place
          .minus(1)
          .remainder(count / 3)
          .times(3)
          .plus(c.k),
      ),
    );
  expect([stored.rowCount, await misplaced.count()]).toEqual([count, 0]);
});

const awkward = fc.string({
  unit: fc.constantFrom(...Array.from(`a0 ,;|"'\n\r\t\\=-#é민😀\0\ufeff`)),
  maxLength: 6,
});
const [EARLIEST, LATEST] = [new Date("0001-01-01"), new Date("9999-12-31")];
const instant = fc.date({ min: EARLIEST, max: LATEST, noInvalidDate: true });
const VALUES = {
  text: awkward,
  int: fc.maxSafeInteger(),
  bigint: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  float: fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
  boolean: fc.boolean(),
  date: instant.map((time) => time.toISOString().slice(0, 10)),
  timestamp: instant,
  "decimal(30,2)": fc
    .tuple(fc.bigInt({ min: -(10n ** 27n), max: 10n ** 27n }), fc.integer({ min: 10, max: 99 }))
    .map((parts) => parts.join(".")),
};
const anyTable = fc
  .uniqueArray(
    fc.tuple(
      awkward.map((name) => `${name}c`.replaceAll("\0", "").trim()),
      fc.constantFrom("text", ...Object.keys(VALUES)),
    ),
    {
      minLength: 1,
      maxLength: 4,
      selector: ([name]) => name,
    },
  )
  .chain((fields) => {
    const shape = Object.fromEntries(fields.map(([name, type]) => [name, fc.option(VALUES[type])]));
    return fc.record({
      types: fc.constant(Object.fromEntries(fields.map(([name, type]) => [name, `${type}?`]))),
      rows: fc.array(fc.record(shape, { noNullPrototype: true }), { maxLength: 20, size: "max" }),
    });
  });

test.each([
  ["writeCsv", {}],
  ["writeCsv", { delimiter: ";", forSpreadsheets: true }],
  ["writeJson", {}],
  ["writeParquet", {}],
])("readTable gives back what %s %j wrote", async (write, options) => {
  const property = fc.asyncProperty(anyTable, async ({ types, rows }) => {
    const written = await fromRows(rows, types)[write](output("table"), options);
    expect(written).toMatchObject({ columns: types, rowCount: rows.length });
    expect(await readTable(JSON.parse(JSON.stringify(written))).rows()).toEqual(rows);
  });
  await fc.assert(property, runs(15));
});

test("readCsv gives the same rows however the file is laid out", async () => {
  const layout = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    ends: fc.array(fc.constantFrom("\n", "\r\n", "\r"), { minLength: 1, maxLength: 2 }),
    above: fc.subarray(["Report", "", '"a ""b"""', '5" nails']),
    blank: fc.constantFrom([], [], [""], ["  "]),
    trailing: fc.boolean(),
  });
  const cell = fc.option(awkward);
  const cells = fc.array(fc.tuple(cell, fc.nat(), cell), { maxLength: 10 });
  const property = fc.asyncProperty(cells, layout, async (rows, form) => {
    const field = (value) =>
      /^$|["\r\n]/.test(value) || String(value).includes(form.delimiter)
        ? `"${value.replaceAll('"', '""')}"`
        : (value ?? "");
    const lines = [["x", "N", "y"], ...rows].flatMap((values) => [
      values.map(field).join(form.delimiter) + (form.trailing ? form.delimiter : ""),
      ...form.blank,
    ]);
    const text = [...form.above, ...lines].map((line, n) => line + form.ends[n % form.ends.length]);
    const frame = readCsv({ path: file(text.join("")), columns: { n: "int" } });
    expect(await frame.rows()).toEqual(rows.map(([x, n, y]) => ({ x, n, y })));
  });
  await fc.assert(property, runs(50));
});
