import { appendFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { defineDag, sql } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { afterEach, expect, test, vi } from "vitest";
import { file, folder, output } from "../../test/files.ts";
import { fromRows, query, readCsv, readTable } from "../index.ts";
import { MIB } from "./memory.ts";

afterEach(() => vi.unstubAllEnvs());

/** It would run for days. */
const endless = query({
  from: {},
  sql: sql`select max(hash(range)) % 2 as n from range(1000000000000000)`,
  columns: { n: "int" },
});

test("a signal stops a running query, and nothing is left behind", async () => {
  const [scratch, target] = [folder(), folder()];
  vi.stubEnv("TMPDIR", scratch);
  const controller = new AbortController();
  const writing = endless.writeCsv(join(target, "out.csv"), { signal: controller.signal });
  await expect.poll(() => readdirSync(scratch)).toHaveLength(1);
  controller.abort(new Error("Stop."));
  await expect(writing).rejects.toThrow("Stop.");
  expect([...readdirSync(scratch), ...readdirSync(target)]).toEqual([]);
});

test("a task's timeout stops its query, without being handed the signal", async () => {
  let counting;
  const dag = defineDag({ id: "slow" }, (dag) => {
    dag.task("count", {}, () => (counting = endless.count()), { timeout: "1s" });
  });
  const { error } = (await runDag(dag)).task("count");
  await expect(counting).rejects.toMatchObject({ code: error.code });
});

test("a table crosses tasks with its types, and ctx serves as the options", async () => {
  const rows = [{ zip: "04300", at: new Date(0), id: 1n }];
  const dag = defineDag({ id: "two" }, (dag) => {
    const table = dag.task("write", {}, (_, ctx) =>
      fromRows(rows).writeCsv(ctx.file("a.csv"), ctx),
    );
    return dag.task("read", { table }, ({ table }, ctx) => readTable(table).rows(ctx));
  });
  expect((await runDag(dag, { filesDir: folder() })).outputs).toEqual(rows);
});

test("the engine is held to the task's share of memory", async () => {
  const limit = query({
    from: {},
    sql: sql`select current_setting('memory_limit') as size`,
    columns: { size: "text" },
  });
  vi.stubEnv("MILLRACE_PARALLELISM", "100000");
  expect(await limit.rows()).toEqual([{ size: "128.0 MiB" }]);
  vi.stubEnv("MILLRACE_TRANSFORM_MEMORY", "200MiB");
  expect(await limit.rows()).toEqual([{ size: "200.0 MiB" }]);
});

test("sorts a file twice the size of the memory limit", async () => {
  const [count, block] = [700_000, 10_000];
  const path = file("n,pad\n");
  for (let from = 0; from < count; from += block) {
    const shuffled = Array.from({ length: block }, (_, n) => ((from + n) * 7919) % count);
    appendFileSync(path, shuffled.map((n) => `${n},${String(n).padEnd(190, "x")}\n`).join(""));
  }
  expect(statSync(path).size).toBeGreaterThan(2 * 64 * MIB);

  vi.stubEnv("MILLRACE_TRANSFORM_MEMORY", "64MiB");
  const sorted = await readCsv({ path, columns: { n: "int" } })
    .sort("n")
    .writeCsv(output());
  vi.unstubAllEnvs();
  const misplaced = readTable(sorted)
    .window({}, (w) => ({ place: w.rowNumber() }))
    .filter((c) => c.place.ne(c.n.plus(1)));
  expect([sorted.rowCount, await misplaced.count()]).toEqual([count, 0]);
});
