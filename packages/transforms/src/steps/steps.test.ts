import { expect, test } from "vitest";
import { complaint, file } from "../../test/files.ts";
import { fromRows, readCsv } from "../index.ts";

const sales = fromRows(
  [
    { city: "Oslo", n: 1, price: "0.10" },
    { city: "Rome", n: 2, price: "0.20" },
    { city: "Oslo", n: 6, price: "0.20" },
  ],
  { city: "text", n: "int", price: "decimal(4,2)" },
);

test("columns are picked, swapped and replaced in place", async () => {
  const frame = sales
    .select("price", "n", "city")
    .rename({ n: "city", city: "n" })
    .derive((c) => ({ one: 1, price: c.n }));
  expect(Object.entries(await frame.describe())).toEqual([
    ["price", "text"],
    ["city", "int"],
    ["n", "text"],
    ["one", "int"],
  ]);
});

test("aggregates the whole table", async () => {
  const totals = sales.groupBy().aggregate((a) => ({
    rows: a.count(),
    mean: a.mean("n"),
    median: a.median("n"),
    spread: a.standardDeviation("n"),
    least: a.min("city"),
    price: a.sumExact("price"),
  }));
  expect(await totals.rows()).toEqual([
    {
      rows: 3,
      mean: 3,
      median: 2,
      spread: expect.closeTo(Math.sqrt(7)),
      least: "Oslo",
      price: "0.50",
    },
  ]);
});

test("no rows have a count and a sum, but no minimum", async () => {
  const none = sales.limit(0).groupBy();
  expect(await none.aggregate((a) => ({ rows: a.count(), n: a.sum("n") })).rows()).toEqual([
    { rows: 0, n: 0 },
  ]);
  expect(await complaint(none.aggregate((a) => ({ n: a.min("n") })).rows())).toContain("no rows");
});

test("a window ranks, looks ahead and sums its partition", async () => {
  const ranked = sales
    .window({ orderBy: [["price", "desc"]] }, (w) => ({ rank: w.denseRank(), next: w.lead("n") }))
    .window({ partitionBy: ["city"] }, (w) => ({ total: w.sum("n"), last: w.last("n") }))
    .select("rank", "next", "total", "last");
  expect((await ranked.rows()).map(Object.values)).toEqual([
    [2, null, 7, 6],
    [1, 6, 2, 2],
    [1, 1, 7, 6],
  ]);
});

test("a join that would multiply rows has to be asked for", async () => {
  const cities = sales.select("city");
  expect(await complaint(sales.join(cities, { on: ["city"] }).rows())).toContain(
    'city = "Oslo" is in 2 rows on the left and 2 rows on the right',
  );
  expect(await sales.join(cities.distinct(), { on: ["city"], expect: "many-to-one" }).count()).toBe(
    3,
  );
  const strict = sales.join(cities.distinct(), { on: ["city"], expect: "one-to-one" });
  expect(await complaint(strict.rows())).toContain("is not one-to-one");
});

test("parseDate reads offsets and zones, and keeps null", async () => {
  const parse = async (at, format, options) =>
    (await fromRows([{ at }], { at: "text?" }).parseDate("at", format, options).rows())[0].at;
  const noon = new Date("2019-06-01T12:00Z");
  expect(await parse("1.6.2019 21:00", "%d.%m.%Y %H:%M", { timezone: "Asia/Seoul" })).toEqual(noon);
  expect(await parse("2019-06-01 02:00 PM +0200", "%F %I:%M %p %z")).toEqual(noon);
  expect(await parse(null, "%F")).toBeNull();
});

test.each([
  ["2024-366", "%Y-%j", "2024-12-31"],
  ["2023-5", "%Y-%j", "2023-01-05"],
  ["2023005", "%Y%j", "2023-01-05"],
  ["2020-W53-5", "%G-W%V-%u", "2021-01-01"],
  ["2023-10", "%G-%V", "2023-03-06"],
  ["2024-10-0", "%Y-%W-%w", "2024-03-10"],
  [" SATURDAY  4 march 2023 (09) ", "%A %d %B %Y (%V)", "2023-03-04"],
  ["Sat, 4 Mar 2023 23:30:00 -0700", "%a, %d %b %Y %T %z", "2023-03-05T06:30Z"],
  ["20230304T103005.5+05:30", "%Y%m%dT%H%M%S.%f%z", "2023-03-04T05:00:05.5Z"],
  ["20230304103005123", "%Y%m%d%H%M%S%g", "2023-03-04T10:30:05.123Z"],
])("parseDate reads %s as %s", async (at, format, time) => {
  expect(await fromRows([{ at }]).parseDate("at", format).rows()).toEqual([{ at: new Date(time) }]);
});

test.each([
  ["6/1/19", "%m/%d/%Y", /input.csv, line 2, column "at": "6\/1\/19" does not fit/],
  ["190521", "%Y%m%d", /does not fit/],
  ["epoch", "%F", /does not fit/],
  ["-infinity", "%F", /does not fit/],
  ["2019-02-30", "%F", /does not fit/],
  ["2019-06-01", "%Y-%M-%d", /%m is the month/],
  ["06-01", "%m-%d", /has no year/],
  ["2023-366", "%Y-%j", /does not fit/],
  ["20235", "%Y%j", /does not fit/],
  ["2023-03-04 100", "%F %j", /does not fit/],
  ["Mon 2023-03-04", "%a %F", /does not fit/],
  ["Monday 2023-03-04", "%A %F", /does not fit/],
  ["1 2023-03-04", "%u %F", /does not fit/],
  ["2023-03-04 20", "%F %V", /does not fit/],
  ["2023-53-1", "%G-%V-%u", /does not fit/],
  ["2023-53-1", "%Y-%W-%w", /does not fit/],
  ["2023-00-0", "%Y-%U-%w", /does not fit/],
  ["2023-03-04 24:00", "%F %R", /does not fit/],
  ["2023-03-04 23:59:60", "%F %T", /does not fit/],
  ["2023-03-04 10:00 +0175", "%F %R %z", /does not fit/],
  ["2023-03-04 10:00 +25", "%F %R %z", /does not fit/],
  ["230304 135", "%y%m%d %H%M", /does not fit/],
  ["2023111", "%Y%-m%-d", /does not fit/],
  ["2023-03-04", "%G-%m-%d", /%G and %V together/],
  ["2023-10", "%Y-%V", /%G and %V together/],
  ["2023-10 Tue", "%G-%V %a", /as %u/],
  ["2023-10-2", "%Y-%W-%u", /as %w/],
  ["2023-03-04 Apr", "%F %b", /twice/],
  ["2023-03-04 10", "%Y-%M-%d %H", /%m is the month/],
  ["2023-03-04 10:10", "%F %H:%S", /%M the minute/],
])("parseDate refuses %s as %s", async (at, format, words) => {
  const frame = readCsv({ path: file(`at\n${at}\n`), columns: { at: "text" } });
  expect(await complaint(() => frame.parseDate("at", format).rows())).toMatch(words);
});

test.each([
  [() => sales.drop("cty"), /no column "cty"\. Did you mean.*city/],
  [() => sales.rename({ n: "city" }), /Two columns would be called "city"/],
  [() => sales.select(), /No column is left/],
  [() => sales.derive(() => {}), /returned no columns/],
  [() => sales.filter(() => true), /not an expression/],
  [() => sales.sort("n", "down"), /direction cannot be "down"/],
  [() => sales.sort(["city", "n"], "desc"), /Give each column its own/],
  [() => sales.dropNulls(), /column of dropNulls/],
  [() => sales.window({ partitionBy: "city" }, (w) => ({ n: w.rank() })), /partitionBy.*a list/],
  [() => sales.join(sales), /on cannot be undefined/],
  [() => sales.keepMatching(sales), /on cannot be undefined/],
  [() => sales.keepLatest(), /key cannot be undefined/],
  [() => sales.limit(-1), /cannot be -1/],
  [() => sales.join(sales, { on: ["n"] }), /Two columns would be called/],
  [
    () => sales.join(fromRows([{ n: "1" }]), { on: ["n"] }),
    /int on the left and text on the right/,
  ],
  [() => sales.join([{ n: 1 }], { on: ["n"] }), /a frame/],
  [() => sales.union(sales.drop("n")), /no column "n"/],
  [() => sales.unpivot(["city", "n"], { name: "k", value: "v" }), /would mix text and int/],
  [() => sales.groupBy().aggregate((a) => ({ n: a.sum("city") })), /sum cannot be used/],
  [
    () =>
      fromRows([{ n: 2 ** 52 }, { n: 2 ** 52 }])
        .groupBy()
        .aggregate((a) => ({ n: a.sum("n") })),
    /overflow/,
  ],
])("%s fails", async (build, words) => {
  expect(await complaint(() => build().rows())).toMatch(words);
});

test("a frame may have hundreds of steps", async () => {
  let frame = fromRows([{ n: 0 }]);
  for (let step = 0; step < 200; step++) frame = frame.derive((c) => ({ n: c.n.plus(1) }));
  expect(await frame.rows()).toEqual([{ n: 200 }]);
});

test.each(["%Y%j", "%G-W%V-%u", "%Y %U %w", "%Y %W %w", "%A %-d %B %Y %-j %U %V %W"])(
  "parseDate reads back every day around 28 new years from %s",
  async (format) => {
    const days = Array.from({ length: 28 * 20 }, (_, n) => ({
      at: new Date(Date.UTC(2000 + (n % 28), 0, Math.floor(n / 28) - 9)),
    }));
    const texts = fromRows(days).derive((c) => ({ at: c.at.format(format) }));
    expect(await texts.parseDate("at", format).rows()).toEqual(days);
  },
);

test("adding no days leaves a time in the hour that comes twice where it is", async () => {
  const rows = [{ at: new Date("2023-11-05T07:30Z"), days: 0 }];
  const moved = fromRows(rows).derive((c) => ({
    at: c.at.add(c.days, "day", { timezone: "America/Denver" }),
  }));
  expect(await moved.rows()).toEqual(rows);
});
