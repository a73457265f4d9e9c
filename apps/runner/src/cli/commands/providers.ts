import type { Command } from "commander";
import { createProvider } from "../../scaffold/new-provider.ts";
import { viewProviders } from "../../views/providers.ts";
import { outputOption, printRows } from "../output.ts";
import { withRunner } from "../session.ts";
import { print, printable, warn } from "../terminal.ts";

export function addProviderCommands(providers: Command): void {
  providers
    .command("list")
    .description("Show the installed providers, with their operators and connection types")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        const found = await viewProviders(runner);
        const rows = found.map(
          ({ name, version, source, operators, operatorFactories, connectionTypes, error }) => ({
            package_name: name,
            version,
            source,
            connection_types: connectionTypes.flatMap((type) => [type.name, ...type.aliases]),
            operators: error ? [] : [...operators, ...operatorFactories].sort(),
            error,
          }),
        );
        await printRows(rows, options, {
          brief: ["package_name", "version", "source", "connection_types", "operators"],
        });
        for (const { name, error } of found)
          if (error) warn(`${name} cannot be loaded: ${printable(error)}`);
      }),
    );

  providers
    .command("new <name> [folder]")
    .description("Start a provider package with a hook, an operator, a sensor and tests")
    .action((name: string, folder: string | undefined) => {
      const made = createProvider(name, folder);
      print(`Wrote ${made.name} in ${made.folder}\n`);
      print(
        made.inWorkspace
          ? `Test it from the repository's root:\n  npm test -- --filter=${made.name}`
          : "Test it in that folder:\n  npm install\n  npm test",
      );
    });
}
