import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { complaint, file, folder, output } from "../test/files.ts";
import { workbook } from "../test/workbooks.ts";
import {
  flattenJson,
  fromRows,
  readCsv,
  readExcel,
  readJson,
  readParquet,
  readTable,
} from "./index.ts";

test("cleans trips in one task and filters them in the next, leaving other cells as they were", async () => {
  const path = file(`trip_id,region_id,started_at,DURATION,place
007,202,5/22/2019 23:59,0:10:16,"1 Roma Ave, Albuquerque"
008,202,5/23/2019 0:00,,"2 Roma Ave, Albuquerque"
009,202,6/3/2019 0:00,0:07:03,
`);
  const cleaned = await readCsv({ path, columns: { region_id: "int", started_at: "text" } })
    .drop("region_id")
    .lowerCaseColumns()
    .parseDate("started_at", "%m/%d/%Y %H:%M")
    .writeCsv(output());
  const kept = await readTable(cleaned)
    .filter((c) => c.started_at.gte(new Date("2019-05-23")))
    .filter((c) => c.started_at.lt(new Date("2019-06-03")))
    .writeCsv(output());

  expect([cleaned.rowCount, kept.rowCount]).toEqual([3, 1]);
  expect(readFileSync(kept.path, "utf8")).toBe(
    'trip_id,started_at,duration,place\n008,2019-05-23 00:00:00,,"2 Roma Ave, Albuquerque"\n',
  );
});

const recordsOf = (cells) => cells.map((x) => ({ x }));
const READERS = {
  readExcel: async (cells, x, options) => {
    const path = await workbook({ S: ["x", ...cells].map((cell) => [cell]) });
    return readExcel({ path, columns: { x }, ...options });
  },
  readJson: (cells, x, options) =>
    readJson({ path: file(JSON.stringify(recordsOf(cells))), columns: { x }, ...options }),
  flattenJson: (cells, type, options) =>
    flattenJson({ data: recordsOf(cells), columns: { x: { type } }, ...options }),
  readParquet: async (cells, x, options) => {
    const { path } = await fromRows(recordsOf(cells)).writeParquet(output());
    return readParquet({ path, columns: { x }, ...options });
  },
};

async function valuesOf(reader, cells, type, options) {
  return (await (await READERS[reader](cells, type, options)).rows()).map(({ x }) => x);
}

test.each(Object.keys(READERS))("%s reads the text 1.234 as readCsv does", async (reader) => {
  expect(await valuesOf(reader, ["1.234", "2.000,25"], "float")).toEqual([1234, 2000.25]);
  expect(await valuesOf(reader, ["-1.000"], "int", { decimal: "," })).toEqual([-1000]);
  expect(await valuesOf(reader, ["1.234", "2.5"], "float")).toEqual([1.234, 2.5]);
  expect(await complaint(valuesOf(reader, ["1.234"], "float"))).toContain("two ways");
  expect(await valuesOf(reader, ["1.234"], "text", { decimal: "," })).toEqual(["1.234"]);
  expect(await valuesOf(reader, ["9.999"], "float?", { nulls: ["9.999"] })).toEqual([null]);
  expect(await complaint(valuesOf(reader, ["1.000"], "int"))).toContain("two ways");
});

test.each(["readExcel", "readJson", "flattenJson"])(
  "%s keeps the number 1.234 a fraction among decimal commas",
  async (reader) => {
    expect(await valuesOf(reader, [1.234, "1.234", "2,5"], "float")).toEqual([1.234, 1234, 2.5]);
  },
);

test.each(Object.keys(READERS))(
  "%s refuses a format for a column that it lacks",
  async (reader) => {
    const options = { formats: { y: "%d/%m/%Y" } };
    expect(await complaint(valuesOf(reader, ["03/14/2019"], "date", options))).toContain(
      "A key of formats",
    );
  },
);

test.each(Object.keys(READERS))("%s reports the text 1.234 as it was", async (reader) => {
  expect(await complaint(valuesOf(reader, ["1.000"], "int"))).toContain('"1.000" (');
  for (const cell of ["1.234", "1.234 "]) {
    const type = "decimal(4,2)";
    expect(await complaint(valuesOf(reader, [cell], type))).toContain(`"${cell}" is not a valid`);
    const rejects = output();
    await valuesOf(reader, [cell], type, { rejects });
    expect(await readCsv({ path: rejects, columns: {} }).select("value", "row").rows()).toEqual([
      { value: cell, row: JSON.stringify({ x: cell }) },
    ]);
  }
});

test("trimming a workbook's cells leaves the text 1.234 a thousand", async () => {
  const cells = [1.234, "1.234", " 1.234", "2,5"];
  expect(await valuesOf("readExcel", cells, "float", { trim: true })).toEqual([
    1.234, 1234, 1234, 2.5,
  ]);
});

test("a default is a value, whatever the file's decimal mark", async () => {
  const columns = { x: { type: "decimal(8,3)", default: "1.234" } } as const;
  const frame = flattenJson({ data: [{ x: "2,5" }, {}], columns });
  expect(await frame.rows()).toEqual([{ x: "2.500" }, { x: "1.234" }]);
});

test.each([
  ["writeCsv", readCsv],
  ["writeJson", readJson],
  ["writeParquet", readParquet],
])("%s and its reader take a backslash beside a bracket literally", async (write, read) => {
  const root = folder();
  mkdirSync(join(root, "a"));
  await fromRows([{ x: 0 }])[write](join(root, "a/b[1]"));
  for (const name of ["a\\b[1]", "a\\b*/c"]) {
    const { path } = await fromRows([{ x: 1 }])[write](join(root, name));
    expect(await read({ path, columns: { x: "int" } }).rows()).toEqual([{ x: 1 }]);
  }
});
