import { refusal } from "@millrace/core";
import type { Command } from "commander";
import { readSlotHolders } from "../../services/choose-tasks.ts";
import { removePool, requirePool, savePool } from "../../services/pools.ts";
import { listPools, type PoolRow } from "../../store/pools.ts";
import type { Db } from "../../store/tables.ts";
import { asJsonFile, readDataFile, writeExport } from "../export-files.ts";
import { wholeNumber } from "../inputs.ts";
import { type OutputOptions, outputOption, printRows } from "../output.ts";
import { withRuntime } from "../session.ts";
import { counted, tell } from "../terminal.ts";

export function addPoolCommands(pools: Command): void {
  pools
    .command("set <name>")
    .argument("<slots>", "how many of its tasks may run at once", wholeNumber(0))
    .argument("[description]")
    .description("Add a pool, or change one")
    .addOption(outputOption())
    .action((name, slots, description: string | undefined, options) =>
      withRuntime(async ({ store }) => {
        await store.write(async (tx) =>
          savePool(tx, {
            name,
            slots,
            description:
              description ??
              (await listPools(tx.db)).find((pool) => pool.name === name)?.description ??
              "",
          }),
        );
        await printPools(store.db, [await requirePool(store.db, name)], options);
      }),
    );

  pools
    .command("get <name>")
    .description("Show a pool")
    .addOption(outputOption())
    .action((name, options) =>
      withRuntime(async ({ store }) =>
        printPools(store.db, [await requirePool(store.db, name)], options),
      ),
    );

  pools
    .command("list")
    .description("List the pools")
    .addOption(outputOption())
    .action((options) =>
      withRuntime(async ({ store }) => printPools(store.db, await listPools(store.db), options)),
    );

  pools
    .command("delete <name>")
    .description("Delete a pool; tasks that name it then wait")
    .addOption(outputOption())
    .action((name, options) =>
      withRuntime(async ({ store }) =>
        printPools(store.db, [await store.write((tx) => removePool(tx, name))], options),
      ),
    );

  pools
    .command("export <file>")
    .description("Write the pools to a JSON file; - is stdout")
    .action((file) =>
      withRuntime(async ({ store }) => {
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
      withRuntime(async ({ store }) => {
        const found = poolsFromExport(await readDataFile(file));
        await store.write(async (tx) => {
          for (const pool of found) await savePool(tx, pool);
        });
        tell(`Imported ${counted(found.length, "pool")}.`);
      }),
    );
}

function poolsFromExport(file: unknown): PoolRow[] {
  if (typeof file !== "object" || file === null || Array.isArray(file)) {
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
  db: Db,
  pools: readonly PoolRow[],
  options: OutputOptions,
): Promise<void> {
  const holders = await readSlotHolders(db);
  const rows = pools.map(({ name, slots, description }) => ({
    pool: name,
    name,
    slots,
    occupied_slots: holders.filter(({ pool }) => pool === name).length,
    description,
    include_deferred: false,
  }));
  await printRows(rows, options, { brief: ["pool", "slots", "occupied_slots", "description"] });
}
