import { counted, refusal } from "@millrace/core";
import {
  variableFromEnvironment,
  variableKeysInEnvironment,
  variablesFromExport,
  variablesToExport,
} from "@millrace/core/engine";
import { Argument, type Command, Option } from "commander";
import {
  exportVariables,
  importVariables,
  markVariable,
  removeVariable,
  revealVariable,
  setVariable,
} from "../../actions/variables.ts";
import { readTextFile } from "../../project/text-file.ts";
import type { Runner } from "../../runner.ts";
import { viewNames } from "../../views/names.ts";
import { asJsonFile, readDataFile, writeExport } from "../export-files.ts";
import { parseJsonInput } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { cliActor, withRunner } from "../session.ts";
import { print, tell, warn } from "../terminal.ts";

const MARKS = { secret: true, "not-secret": false, auto: null };

export function addVariableCommands(variables: Command): void {
  variables
    .command("set <key> [value]")
    .description("Store a variable, encrypted; with no value it is read from stdin")
    .option("-j, --json", "refuse a value that is not JSON")
    .option("--description <text>", "what it is for")
    .option("--secret", "mask it, whatever its key")
    .option("--no-secret", "never mask it")
    .action((key, given: string | undefined, options) =>
      withRunner(async (runner) => {
        if (given === undefined && process.stdin.isTTY)
          tell("Type the value, then press Enter and Ctrl-D.");
        const value = given ?? readTextFile("-").replace(/\r?\n$/, "");
        if (given === undefined && value === "")
          throw refusal(
            "variable/no-value",
            `No value was given for "${key}".`,
            'Put it after the key, or pipe it in. For an empty one, write "".',
          );
        if (options.json) parseJsonInput(value, "The value");
        await setVariable(runner, cliActor(), key, value, {
          description: options.description,
          isSecret: options.secret,
        });
        tell(`Set the variable ${key}.`);
        if (variableFromEnvironment(runner.project.env, key) !== undefined)
          warn("The environment sets a variable with this key, which wins over the stored one.");
      }),
    );

  variables
    .command("mark")
    .description("Say whether a stored variable is masked; auto goes by its key and value")
    .argument("<key>")
    .addArgument(new Argument("<mark>").choices(Object.keys(MARKS)))
    .action((key: string, mark: keyof typeof MARKS) =>
      withRunner(async (runner) => {
        await markVariable(runner, cliActor(), key, MARKS[mark]);
        tell(`Marked the variable ${key} as ${mark}.`);
      }),
    );

  variables
    .command("get <key>")
    .description("Print a variable's value, in clear")
    .option("-d, --default <value>", "print this if it is not set")
    .option("-j, --json", "refuse a value that is not JSON")
    .action((key, options) =>
      withRunner(async (runner) => {
        const value = await revealVariable(runner, key, options.default);
        if (options.json) parseJsonInput(value, `Variable "${key}"`);
        print(value);
      }),
    );

  variables
    .command("list")
    .description("List the keys of the stored variables")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        await printRows(
          (await viewNames(runner, "variables")).map((key) => ({ key })),
          options,
          { whenEmpty: "No variable is stored. Add one with: millrace variables set KEY VALUE" },
        );
        const given = variableKeysInEnvironment(runner.project.env);
        if (given.length > 0) tell(`Set by the environment: ${given.join(", ")}`);
      }),
    );

  variables
    .command("delete <key>")
    .description("Delete a stored variable")
    .action((key) =>
      withRunner((runner) =>
        removeVariable(runner, cliActor(), key).then(() => tell(`Deleted the variable ${key}.`)),
      ),
    );

  variables
    .command("export <file>")
    .description("Write the stored variables to a JSON file, in clear; - is stdout")
    .action((file) =>
      withRunner(async (runner) => {
        const entries = await exportVariables(runner, cliActor(), file);
        writeExport(
          file,
          asJsonFile(variablesToExport(entries)),
          `${counted(entries.length, "variable")}, in clear,`,
        );
      }),
    );

  variables
    .command("import <file>")
    .description("Set the variables of a JSON or YAML file, all or none")
    .addOption(
      new Option("-a, --action-on-existing-key <action>", "what to do with a key that is set")
        .choices(["overwrite", "fail", "skip"])
        .default("overwrite"),
    )
    .action((file, { actionOnExistingKey }) =>
      withRunner((runner) => importFrom(runner, file, actionOnExistingKey)),
    );
}

async function importFrom(
  runner: Runner,
  file: string,
  onExisting: "overwrite" | "fail" | "skip",
): Promise<void> {
  const entries = variablesFromExport(await readDataFile(file));
  const skipped = await importVariables(runner, cliActor(), file, entries, onExisting);
  tell(`Imported ${counted(entries.length - skipped.length, "variable")}.`);
  if (skipped.length > 0) warn(`Skipped those that are set already: ${skipped.join(", ")}.`);
}
