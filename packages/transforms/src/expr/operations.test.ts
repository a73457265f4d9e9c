import fc from "fast-check";
import { expect, test } from "vitest";
import { complaint } from "../../test/files.ts";
import { fromRows, when } from "../index.ts";

/** Each case is an expression and the same thing in JavaScript, which gives null for a null `x`. */
async function agree(columns, arbitrary, cases) {
  const rows = fc.sample(fc.record(arbitrary), { seed: 7, numRuns: 300 });
  rows.push({ ...rows[0], x: null });
  const each = (pick) => Object.fromEntries(cases.map((pair) => [String(pair[0]), pick(pair)]));
  const found = await fromRows(rows, columns)
    .derive((c) => each(([expression]) => expression(c)))
    .rows();
  for (const [index, row] of rows.entries()) {
    expect(found[index]).toEqual({
      ...row,
      ...each(([, model]) => (row.x === null ? null : model(row))),
    });
  }
}

test("numbers work as in JavaScript", async () => {
  const small = fc.integer({ min: -20, max: 20 });
  await agree(
    { x: "int?", y: "int", f: "float" },
    { x: small, y: small, f: small.map((n) => n / 4) },
    [
      [(c) => c.x.plus(c.f).minus(1), ({ x, f }) => x + f - 1],
      [(c) => c.x.times(c.y), ({ x, y }) => x * y + 0],
      [(c) => c.x.dividedBy(c.y), ({ x, y }) => (y === 0 ? null : x / y)],
      [(c) => c.x.remainder(c.y), ({ x, y }) => (y === 0 ? null : (x % y) + 0)],
      [(c) => c.x.plus(c.f).abs().round(), ({ x, f }) => Math.round(Math.abs(x + f))],
      [(c) => c.x.plus(c.f).floor().cast("int"), ({ x, f }) => Math.floor(x + f)],
      [(c) => c.x.plus(c.f).ceil().cast("bigint"), ({ x, f }) => BigInt(Math.ceil(x + f))],
      [(c) => c.x.plus(c.f).cast("text"), ({ x, f }) => String(x + f)],
      [(c) => c.x.plus(c.f).tryCast("int"), ({ x, f }) => (Number.isInteger(f) ? x + f : null)],
      [(c) => c.x.gte(c.f), ({ x, f }) => x >= f],
      [(c) => c.x.lte(1.5), ({ x }) => x <= 1.5],
      [(c) => c.x.nullIf(c.y), ({ x, y }) => (x === y ? null : x)],
      [(c) => c.x.isIn([]), () => false],
    ],
  );
});

test("text works as in JavaScript, by code point", async () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from("aAb1 ,'%_\\é😀")), maxLength: 7 });
  const points = (value) => Array.from(value);
  await agree({ x: "text?", y: "text" }, { x: text, y: text.map((y) => points(y)[0] ?? "") }, [
    [(c) => c.x.lower(), ({ x }) => x.toLowerCase()],
    [(c) => c.x.upper().trim(), ({ x }) => x.toUpperCase().trim()],
    [(c) => c.x.length(), ({ x }) => points(x).length],
    [(c) => c.x.contains(c.y), ({ x, y }) => x.includes(y)],
    [(c) => c.x.startsWith("%"), ({ x }) => x.startsWith("%")],
    [(c) => c.x.endsWith("'"), ({ x }) => x.endsWith("'")],
    [(c) => c.x.slice(1, -2), ({ x }) => points(x).slice(1, -2).join("")],
    [(c) => c.x.slice(-3).slice(1), ({ x }) => points(x).slice(-3).slice(1).join("")],
    [(c) => c.x.padStart(5, "0"), ({ x }) => "0".repeat(Math.max(0, 5 - points(x).length)) + x],
    [(c) => c.x.matches(/^a\d?/i), ({ x }) => /^a\d?/i.test(x)],
    [(c) => c.x.extract(/a(b*)/), ({ x }) => /a(b*)/.exec(x)?.[1] ?? null],
    [(c) => c.x.extract(/\d+/), ({ x }) => /\d+/.exec(x)?.[0] ?? null],
    [(c) => c.x.replaceAll("\\", "/"), ({ x }) => x.replaceAll("\\", "/")],
    [(c) => c.x.replaceAll(/(a)b?/g, "$1\\$&$$"), ({ x }) => x.replaceAll(/(a)b?/g, "$1\\$&$$")],
    [(c) => c.x.splitPart(",", 1), ({ x }) => x.split(",")[1] ?? null],
    [(c) => c.x.splitPart(",", -1), ({ x }) => x.split(",").at(-1)],
    [(c) => c.x.concat("e\u0301", c.y).normalize(), ({ x, y }) => `${x}é${y}`],
  ]);
});

test("decimals lose no digit", async () => {
  const spell = (units, scale) => {
    const digits = String(units < 0n ? -units : units).padStart(scale + 1, "0");
    return `${units < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  };
  const units = (text) => BigInt(text.replace(".", ""));
  const rounded = (a, b) => (2n * a + (a < 0n === b < 0n ? b : -b)) / (2n * b);
  const amount = (max) => fc.bigInt({ min: -max, max }).map((cents) => spell(cents, 2));
  await agree(
    { x: "decimal(22,2)?", y: "decimal(4,2)" },
    { x: amount(10n ** 21n), y: amount(50n) },
    [
      [(c) => c.x.plusExact(c.y), ({ x, y }) => spell(units(x) + units(y), 2)],
      [(c) => c.x.minusExact(1), ({ x }) => spell(units(x) - 100n, 2)],
      [(c) => c.x.timesExact("0.19"), ({ x }) => spell(units(x) * 19n, 4)],
      [(c) => c.x.round(1), ({ x }) => spell(rounded(units(x), 10n), 1)],
      [
        (c) => c.x.dividedByExact(c.y, 3),
        ({ x, y }) => (units(y) === 0n ? null : spell(rounded(units(x) * 1000n, units(y)), 3)),
      ],
      [(c) => c.x.gt("9.5"), ({ x }) => units(x) > 950n],
    ],
  );
});

test("times follow the clocks of their zone", async () => {
  const zone = { timezone: "America/Denver" };
  const clocks = new Intl.DateTimeFormat("sv", {
    timeZone: zone.timezone,
    dateStyle: "short",
    timeStyle: "medium",
  });
  const around = (day) =>
    fc.integer({ min: -1e8, max: 2e8 }).map((ms) => new Date(Date.parse(day) + ms));
  const x = fc.oneof(around("2023-03-12"), around("2023-11-05"), around("2024-01-01"));
  await agree({ x: "timestamp?" }, { x }, [
    [(c) => c.x.format("%F %T", zone), ({ x }) => clocks.format(x)],
    [(c) => c.x.toDate(zone), ({ x }) => clocks.format(x).slice(0, 10)],
    [(c) => c.x.part("hour", zone), ({ x }) => Number(clocks.format(x).slice(11, 13))],
    [(c) => c.x.part("weekday"), ({ x }) => x.getUTCDay() || 7],
    [
      (c) => c.x.truncate("day", zone).format("%F %T", zone),
      ({ x }) => `${clocks.format(x).slice(0, 10)} 00:00:00`,
    ],
    [(c) => c.x.truncate("hour", zone), ({ x }) => new Date(x - (x % 3_600_000))],
    [(c) => c.x.toDate().truncate("month"), ({ x }) => `${x.toISOString().slice(0, 8)}01`],
    [(c) => c.x.add(24, "hour", zone), ({ x }) => new Date(+x + 86_400_000)],
    [(c) => c.x.since(new Date(0), "second"), ({ x }) => x / 1000],
    [(c) => c.x.toDate().gte("2023-11-05"), ({ x }) => x >= new Date("2023-11-05")],
  ]);
});

async function valueOf(x, expression, type) {
  const frame = fromRows([{ x }], type && { x: type });
  return (await frame.derive((c) => ({ y: expression(c.x) })).rows())[0].y;
}

test("a day and a month are steps on the calendar", async () => {
  const nextDay = (x) => x.add(1, "day", { timezone: "America/Denver" });
  expect(await valueOf(new Date("2023-03-11T19:00Z"), nextDay)).toEqual(
    new Date("2023-03-12T18:00Z"),
  );
  expect(await valueOf("2024-01-31", (x) => x.add(1, "month"), "date")).toBe("2024-02-29");
});

test.each([
  ["America/Havana", "2023-11-05T04:30Z", "2023-11-05T04:00Z"],
  ["America/Havana", "2023-03-12T15:00Z", "2023-03-12T05:00Z"],
  ["America/Santiago", "2023-04-02T15:00Z", "2023-04-02T04:00Z"],
  ["America/Nuuk", "2024-03-31T15:00Z", "2024-03-31T01:00Z"],
])(
  "in %s, whose clocks change at midnight, the day of %s starts at %s",
  async (timezone, time, start) => {
    expect(await valueOf(new Date(time), (x) => x.truncate("day", { timezone }))).toEqual(
      new Date(start),
    );
  },
);

test("null logic is SQL's, and when takes the first true condition", async () => {
  const frame = fromRows([{ x: null }], { x: "boolean?" }).derive((c) => ({
    and: c.x.and(false),
    or: c.x.or(false),
    known: c.x.isNotNull(),
    chosen: when(c.x, "a").when(c.x.isNull(), "b").when(c.x.isNull(), "c").otherwise(null),
  }));
  expect(await frame.rows()).toEqual([
    { x: null, and: false, or: null, known: false, chosen: "b" },
  ]);
});

test("a cast in a branch that is not taken does not fail", async () => {
  expect(await valueOf("n/a", (x) => when(x.ne("n/a"), x.cast("int")).otherwise(0))).toBe(0);
  expect(await valueOf("007", (x) => x.cast("int"))).toBe(7);
});

test.each([
  [2.5, (x) => x.cast("int"), /"2.5" in column "x" is not a valid int/],
  [2 ** 52, (x) => x.times(4), /overflow.*bigint/],
  [2n ** 62n, (x) => x.times(4n), /overflow/],
  [1e308, (x) => x.times(10), /overflow/],
  ["1", (x) => x.plus(1), /plus cannot be used with the text column "x"/],
  ["1", (x) => x.eq(1), /wrong-type/],
  [1, (x) => x.eq(null), /isNull/],
  [1, (x) => x.eq(undefined), /given undefined/],
  [1, (x) => x > 1, /JavaScript operator/],
  [true, (x) => x.and(true, false), /x.and takes at most 1 argument, and was given 2/],
  ["a", (x) => x.trim("a"), /x.trim takes at most 0 arguments/],
  [1, (x) => x.isIn(new Set([1])), /Give a list/],
  [new Date(0), (x) => x.format("%s"), /unknown code %s/],
  [new Date(0), (x) => x.truncate("decade"), /The unit cannot be "decade"/],
  ["a", (x) => x.matches(/a(?=b)/), /look-around/],
])("%s refuses %s", async (x, expression, words) => {
  expect(await complaint(valueOf(x, expression))).toMatch(words);
});

test.each([
  (c) => c.x.gt(1) && c.x.lt(5),
  (c) => c.x.gt(5) || c.x.lt(1),
  ({ x }) => x.gt(5) || x.lt(1),
  (c) => c.x.gt(1).and(c.x.eq(2) ?? true),
  (c) => (c.x.gt(1) ? c.x.lt(5) : c.x.lt(0)),
  (c) => {
    const big = c.x.gt(5);
    return big || c.x.lt(1);
  },
])("an expression that JavaScript would drop is an error: %s", async (keep) => {
  expect(await complaint(() => fromRows([{ x: 1 }]).filter(keep))).toContain("unused-expression");
});

test("JavaScript's operators are free to work on plain values", async () => {
  const limits = { low: undefined, text: "c.x || 1" };
  const frame = fromRows([{ x: 1 }]).filter((c) =>
    c.x.gt(limits.low ?? 0).and(c.x.lt(limits.text.length || 1)),
  );
  expect(await frame.count()).toBe(1);
});
