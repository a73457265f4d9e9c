import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/files.ts";
import { withSession } from "./session.ts";
import { quote } from "./sql.ts";

// With DuckDB's own settings, one such write in a few dozen never ends.
test("a write that fails halfway always ends, with its error", async () => {
  const path = folder();
  for (const file of [0, 1, 2]) {
    const lines = Array.from({ length: 2200 }, (_, at) => `${file}-${at},${"x".repeat(1000)}\n`);
    writeFileSync(join(path, `${file}.csv`), lines.join(""));
  }
  const rows = `read_csv(${quote(join(path, "*.csv"))}, auto_detect = false, header = false,
    max_line_size = 2097152, buffer_size = 4194304,
    columns = {id: 'varchar', note: 'varchar'})`;

  for (let round = 0; round < 100; round++) {
    const write = withSession(undefined, (session) => {
      const fault = session.raise("id", (id) => new Error(`Row ${id} is bad.`));
      const checked = `select * from ${rows} where case when id = '1-1500' then ${fault} else true end`;
      return session.write(
        `copy (${checked}) to ${quote(join(path, "out"))} (format csv, use_tmp_file false)`,
        2,
      );
    });
    await expect(write).rejects.toThrow("Row 1-1500 is bad.");
  }
});
