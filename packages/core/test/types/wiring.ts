// Compiled and never run. Every refused line has an accepted twin, so it fails for its own reason.
import { expectTypeOf } from "vitest";
import { z } from "zod";
import {
  asset,
  bash,
  type Columns,
  defineDag,
  defineHook,
  defineOperator,
  defineSensor,
  defineTable,
  each,
  type Items,
  jinja,
  type Load,
  MillraceError,
  type Operator,
  type Ref,
  type RowSource,
  type Sql,
  sh,
  sql,
  type Table,
  type TableFile,
  type Task,
  variable,
  waitForFile,
} from "../../src/index.ts";
import { checkMarksErrors, fakeHook, runDag } from "../../src/testing/index.ts";

type Order = { sku: string; units: number };
declare const orders: RowSource<Order>;
declare function save(): Promise<TableFile<Order>>;
declare function open(file: TableFile<Order>): RowSource<Order>;
declare function loadInto<C extends Columns>(table: Table<C>): Operator<Load<C>, number>;
declare const publish: Operator<
  { name: string; file: TableFile<unknown>; overwrite?: boolean },
  { bytes: number }
>;
declare const query: Operator<{ statement: Sql }, void>;

const stock = defineTable({ name: "stock", columns: { sku: "varchar(12)", units: "bigint" } });
const warehouse = defineHook({
  name: "warehouse",
  connection: z.object({ host: z.string() }),
  open: ({ host }) => ({
    ping: () => host,
    execute: (_statement: Sql) => {},
    load: <C extends Columns>(_table: Table<C>, _load: NoInfer<Load<C>>) => {},
  }),
});
const nothing = (): void => {};

// ---- Settings

defineDag({ id: "a", schedule: { every: "2h" }, defaultArgs: { retryDelay: "1m" } }, nothing);
defineDag({ id: "a", schedule: [asset("s3://lake/orders")] }, nothing);
defineDag({ id: "a", schedule: "0 6 * * *", catchup: true, startDate: "2024-01-01" }, nothing);
// @ts-expect-error a bare duration is no schedule
defineDag({ id: "a", schedule: "2h" }, nothing);
// @ts-expect-error units are one or two letters
defineDag({ id: "a", schedule: { every: "2 hours" } }, nothing);
// @ts-expect-error catchup without startDate
defineDag({ id: "a", schedule: "0 6 * * *", catchup: true }, nothing);
// @ts-expect-error Python's spelling
defineDag({ id: "a", defaultArgs: { retry_delay: "1m" } }, nothing);
// @ts-expect-error an async build function
defineDag({ id: "a" }, async () => {});
// @ts-expect-error no scheme
asset("orders");

const restock = defineDag({ id: "a", params: z.object({ shop: z.string() }) }, (dag) => {
  // ---- Handles

  const shop = dag.params.get("shop");
  const units = dag.task("a", {}, async () => 7);
  const skus = dag.task("a", {}, () => ["x1"]);
  const report = dag.task("a", {}, () => ({
    made: new Date(),
    sold: new Map([["x1", 2n]]),
    png: new Uint8Array(),
  }));
  const file = dag.task("a", {}, save);

  expectTypeOf(report.get("sold")).toEqualTypeOf<Ref<Map<string, bigint>>>();
  expectTypeOf(units.or(variable("units"))).toEqualTypeOf<Ref<number | string>>();
  expectTypeOf(dag.task("a", { sku: each(skus) }, ({ sku }) => sku.length)).toEqualTypeOf<
    Task<number[]> & Items<number, { sku: string }>
  >();
  expectTypeOf(dag.task("a", { n: each([units, 1]) }, ({ n }) => n)).toEqualTypeOf<
    Task<number[]> & Items<number, { n: number }>
  >();
  expectTypeOf(
    dag.task("a", { units }, ({ units }, ctx) => units || ctx.skip("sold out")),
  ).toEqualTypeOf<Task<number>>();
  expectTypeOf(dag.task("a", { untyped: JSON.parse("0") }, nothing)).toEqualTypeOf<Task<void>>();
  expectTypeOf(dag.group("g", (group) => group.task("a", {}, () => 1)).result).toEqualTypeOf<
    Task<number>
  >();
  dag.task("a", { pair: [units, units], deep: { report } }, ({ pair, deep }, ctx) => {
    expectTypeOf(pair).toEqualTypeOf<number[]>();
    expectTypeOf(deep.report.made).toEqualTypeOf<Date>();
    expectTypeOf(ctx.params).toEqualTypeOf<{ shop: string }>();
  });
  dag.task("a", {}, async () => ({ file: await save() }), { retries: 1, triggerRule: "all_done" });

  // @ts-expect-error arithmetic on a handle
  Math.abs(units + 1);
  // @ts-expect-error a text method on a number
  dag.task("a", { units }, ({ units }) => units.trim());
  // @ts-expect-error a handle in place of the inputs
  dag.task("a", units, nothing);
  // @ts-expect-error an unknown field
  report.get("bought");
  // @ts-expect-error an unknown param
  dag.task("a", {}, (_, ctx) => ctx.params.store);
  // @ts-expect-error each over a number
  each(units);
  // @ts-expect-error returns a row source
  dag.task("a", {}, () => orders);
  // @ts-expect-error returns a hook within an object
  dag.task("a", {}, async (_, ctx) => ({ client: await ctx.hook(warehouse) }));
  // @ts-expect-error returns a promise within an object
  dag.task("a", {}, () => ({ file: save() }));
  // @ts-expect-error a handle as a task option
  dag.task("a", {}, nothing, { retries: units });
  // @ts-expect-error an unknown trigger rule
  dag.task("a", {}, nothing, { triggerRule: "any_done" });

  // ---- Order and branches

  const level = dag.branch("a", { units }, async ({ units }) => (units < 5 ? "low" : "fine"));
  dag.chain(level.when("low"), [skus, report], file);
  // @ts-expect-error a variable in a chain
  dag.chain(units, variable("units"));
  // @ts-expect-error a label that the branch never returns
  level.when("empty");
  // @ts-expect-error a mapped branch
  dag.branch("a", { sku: each(skus) }, () => "low");

  // ---- Operators and templates

  const options = { name: jinja`{{ ds }}-${units}`, file };
  expectTypeOf(dag.add("a", publish, { ...options, overwrite: true }).get("bytes")).toEqualTypeOf<
    Ref<number>
  >();
  expectTypeOf(dag.add("a", bash, { command: sh`pwd`, cwd: each(skus) })).toEqualTypeOf<
    Task<string[]> & Items<string, { cwd: string }>
  >();
  dag.add("a", bash, { command: sh`wc ${file.get("path")}`, env: { SHOP: shop } });
  dag.add("a", query, {
    statement: sql`select ${units} from ${sql.id(shop)} ${sql.unsafe("limit 1")}`,
  });
  dag.add("a", waitForFile, { path: "done", pokeEvery: "30s" });
  // @ts-expect-error a handle of the wrong type
  dag.add("a", publish, { ...options, name: units });
  // @ts-expect-error a required option is absent
  dag.add("a", publish, { file });
  // @ts-expect-error an unknown option
  dag.add("a", publish, { ...options, overWrite: true });
  // @ts-expect-error a number as a duration
  dag.add("a", waitForFile, { path: "done", pokeEvery: 30 });
  // @ts-expect-error untagged text as a command
  dag.add("a", bash, { command: "pwd" });
  // @ts-expect-error jinja text as a command
  dag.add("a", bash, { command: jinja`pwd` });
  // @ts-expect-error a param as SQL
  dag.add("a", query, { statement: shop });
  // @ts-expect-error a tag called as a function
  sh("pwd");
  // @ts-expect-error an object in a command
  dag.add("a", bash, { command: sh`wc ${file}` });
  // @ts-expect-error a handle as raw SQL
  sql.unsafe(shop);

  // ---- Loads

  const load = loadInto(stock);
  const from = file.pipe(open);
  dag.add("a", load, { from, mode: "upsert", key: ["sku"] });
  dag.add("a", load, { from, mode: "replace-partition", partition: { sku: shop } });
  dag.add("a", load, { from: [{ sku: "x1", units }], mode: "replace" });
  // @ts-expect-error no mode
  dag.add("a", load, { from });
  // @ts-expect-error an upsert with no key
  dag.add("a", load, { from, mode: "upsert" });
  // @ts-expect-error a key that is no column
  dag.add("a", load, { from, mode: "upsert", key: ["ean"] });
  // @ts-expect-error a partition on a full replace
  dag.add("a", load, { from, mode: "replace", partition: { sku: "x1" } });
  // @ts-expect-error a partition that is no column
  dag.add("a", load, { from, mode: "replace-partition", partition: { ean: "1" } });
  // @ts-expect-error a column is absent
  dag.add("a", load, { from: from as Ref<RowSource<{ sku: string }>>, mode: "replace" });

  dag.task("a", {}, async (_, ctx) => {
    const client = await ctx.hook(warehouse);
    client.load(stock, { from: orders, mode: "replace" });
    client.execute(sql`select ${ctx.params.shop}`);
    // @ts-expect-error text for a number column
    client.load(stock, { from: [{ sku: "x1", units: "7" }], mode: "replace" });
    client.load(stock, {
      // @ts-expect-error null for a column that takes none
      from: orders as RowSource<{ sku: string | null; units: number }>,
      mode: "replace",
    });
    // @ts-expect-error untagged text as SQL
    client.execute(`select '${ctx.params.shop}'`);
    // @ts-expect-error a handle in a task's body
    client.execute(sql`select ${units}`);
  });
  return { file, units };
});

// ---- Providers and tests

const waitForUnits = defineSensor({
  name: "a",
  poke: async ({ units }: { units: number }) =>
    units ? { done: true, value: units } : { done: false },
});
defineDag({ id: "a" }, (dag) => dag.add("a", waitForUnits, { units: 1 }) satisfies Task<number>);
// @ts-expect-error a poke that returns a boolean
defineSensor({ name: "a", poke: async () => true });
defineOperator({ name: "a", run: save });
// @ts-expect-error an operator that returns a row source
defineOperator({ name: "a", run: async () => orders });
const failure = { code: "shop/closed", message: "It is closed.", retryable: true };
new MillraceError({ ...failure, remedy: "Wait." });
// @ts-expect-error an error with no remedy
new MillraceError(failure);

const { outputs } = await runDag(restock, {
  params: { shop: "north" },
  hooks: [fakeHook(warehouse, { ping: () => "up" })],
});
expectTypeOf(outputs).toEqualTypeOf<{ file: TableFile<Order>; units: number }>();
// @ts-expect-error a param of the wrong type
await runDag(restock, { params: { shop: 1 } });
// @ts-expect-error a method that the hook lacks
fakeHook(warehouse, { pong: () => "up" });

await checkMarksErrors({ operator: bash, options: { command: sh`false` }, retryable: true });
await checkMarksErrors({ run: (ctx) => ctx.hook(warehouse), retryable: false });
// @ts-expect-error an option of the wrong type
await checkMarksErrors({ operator: waitForFile, options: { path: 1 }, retryable: true });
