import { counted } from "@millrace/core";
import type { Command } from "commander";
import { exportPools, importPools, removePool, setPool } from "../../actions/pools.ts";
import { type PoolView, viewPool, viewPools } from "../../views/pools.ts";
import { asJsonFile, readDataFile, writeExport } from "../export-files.ts";
import { wholeNumber } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { cliActor, withRunner } from "../session.ts";
import { tell } from "../terminal.ts";

export function addPoolCommands(pools: Command): void {
  pools
    .command("set <name>")
    .argument("<slots>", "how many of its tasks may run at once", wholeNumber(0))
    .argument("[description]")
    .description("Add a pool, or change one")
    .addOption(outputOption())
    .action((name, slots, description: string | undefined, options) =>
      withRunner(async (runner) =>
        printPools(
          [await setPool(runner, cliActor(), name, { slots, description }, "either")],
          options,
        ),
      ),
    );

  pools
    .command("get <name>")
    .description("Show a pool")
    .addOption(outputOption())
    .action((name, options) =>
      withRunner(async (runner) => printPools([await viewPool(runner, name)], options)),
    );

  pools
    .command("list")
    .description("List the pools")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => printPools((await viewPools(runner)).items, options)),
    );

  pools
    .command("delete <name>")
    .description("Delete a pool; tasks that name it then wait")
    .addOption(outputOption())
    .action((name, options) =>
      withRunner(async (runner) =>
        printPools([await removePool(runner, cliActor(), name)], options),
      ),
    );

  pools
    .command("export <file>")
    .description("Write the pools to a JSON file; - is stdout")
    .action((file) =>
      withRunner(async (runner) => {
        const all = await exportPools(runner);
        writeExport(file, asJsonFile(all), counted(Object.keys(all).length, "pool"));
      }),
    );

  pools
    .command("import <file>")
    .description("Set the pools of a JSON file, all or none")
    .action((file) =>
      withRunner(async (runner) => {
        const count = await importPools(runner, cliActor(), file, await readDataFile(file));
        tell(`Imported ${counted(count, "pool")}.`);
      }),
    );
}

function printPools(pools: readonly PoolView[], options: OutputOptions): Promise<void> {
  const rows = pools.map(({ name, slots, occupied_slots, description, include_deferred }) => ({
    pool: name,
    name,
    slots,
    occupied_slots,
    description,
    include_deferred,
  }));
  return printRows(rows, options, { brief: ["pool", "slots", "occupied_slots", "description"] });
}
