import { counted, refusal } from "@millrace/core";
import { isRecord } from "@millrace/core/engine";
import type { Command } from "commander";
import { readPoolUsage, removePool, requirePool, savePool } from "../../actions/pools.ts";
import type { Runner } from "../../runner.ts";
import { listPools, type PoolRow } from "../../store/queries/pools.ts";
import { asJsonFile, readDataFile, writeExport } from "../export-files.ts";
import { wholeNumber } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { withRunner } from "../session.ts";
import { tell } from "../terminal.ts";

export function addPoolCommands(pools: Command): void {
  pools
    .command("set <name>")
    .argument("<slots>", "how many of its tasks may run at once", wholeNumber(0))
    .argument("[description]")
    .description("Add a pool, or change one")
    .addOption(outputOption())
    .action((name, slots, given: string | undefined, options) =>
      withRunner(async (runner) => {
        const pool = await runner.store.write(async (tx) => {
          const before = (await listPools(tx.db)).find((each) => each.name === name);
          await savePool(tx, { name, slots, description: given ?? before?.description ?? "" });
          return requirePool(tx.db, name);
        });
        await printPools(runner, [pool], options);
      }),
    );

  pools
    .command("get <name>")
    .description("Show a pool")
    .addOption(outputOption())
    .action((name, options) =>
      withRunner(async (runner) =>
        printPools(runner, [await requirePool(runner.store.db, name)], options),
      ),
    );

  pools
    .command("list")
    .description("List the pools")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => printPools(runner, await listPools(runner.store.db), options)),
    );

  pools
    .command("delete <name>")
    .description("Delete a pool; tasks that name it then wait")
    .addOption(outputOption())
    .action((name, options) =>
      withRunner(async (runner) =>
        printPools(runner, [await runner.store.write((tx) => removePool(tx, name))], options),
      ),
    );

  pools
    .command("export <file>")
    .description("Write the pools to a JSON file; - is stdout")
    .action((file) =>
      withRunner(async ({ store }) => {
        const all = await listPools(store.db);
        writeExport(
          file,
          asJsonFile(
            Object.fromEntries(
              all.map(({ name, ...rest }) => [name, { ...rest, include_deferred: false }]),
            ),
          ),
          counted(all.length, "pool"),
        );
      }),
    );

  pools
    .command("import <file>")
    .description("Set the pools of a JSON file, all or none")
    .action((file) =>
      withRunner(async ({ store }) => {
        const found = poolsFromExport(await readDataFile(file));
        await store.write(async (tx) => {
          for (const pool of found) await savePool(tx, pool);
        });
        tell(`Imported ${counted(found.length, "pool")}.`);
      }),
    );
}

function poolsFromExport(file: unknown): PoolRow[] {
  if (!isRecord(file)) {
    throw refusal(
      "pool/invalid-file",
      "The file does not map pool names to pools.",
      'Give one written by "pools export", such as {"api": {"slots": 2}}.',
    );
  }
  return Object.entries(file as Record<string, Partial<PoolRow> | null>).map(([name, pool]) => ({
    name,
    slots: pool?.slots as number,
    description: String(pool?.description ?? ""),
  }));
}

async function printPools(
  { store, vault }: Runner,
  pools: readonly PoolRow[],
  options: OutputOptions,
): Promise<void> {
  const { mask } = (await vault.secrets()).masker;
  const usage = await readPoolUsage(store.db);
  const rows = pools.map(({ name, slots, description }) => ({
    pool: name,
    name,
    slots,
    occupied_slots: usage.find((pool) => pool.name === name)?.occupied ?? 0,
    description: mask(description),
    include_deferred: false,
  }));
  await printRows(rows, options, { brief: ["pool", "slots", "occupied_slots", "description"] });
}
