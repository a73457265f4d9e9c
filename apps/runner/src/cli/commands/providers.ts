import type { Command } from "commander";
import { describeProviders } from "../../services/providers.ts";
import { outputOption, printRows } from "../output.ts";
import { withRuntime } from "../session.ts";
import { warn } from "../terminal.ts";

export function addProviderCommands(providers: Command): void {
  providers
    .command("list")
    .description("Show the installed providers, with their operators and connection types")
    .addOption(outputOption())
    .action((options) =>
      withRuntime(async (runtime) => {
        const found = await describeProviders(runtime);
        const rows = found.map(({ name, version, source, operators, connectionTypes }) => ({
          package_name: name,
          version,
          source,
          connection_types: connectionTypes.flatMap((type) => [type.name, ...type.aliases]),
          operators,
        }));
        await printRows(rows, options);
        for (const { name, error } of found) if (error) warn(`${name} cannot be loaded: ${error}`);
      }),
    );
}
