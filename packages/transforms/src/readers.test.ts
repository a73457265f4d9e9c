import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { file, output } from "../test/files.ts";
import { readCsv, readTable } from "./index.ts";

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
