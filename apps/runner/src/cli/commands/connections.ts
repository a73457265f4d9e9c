import { counted } from "@millrace/core";
import {
  type Connection,
  connectionFromFields,
  connectionIdsInEnvironment,
  connectionsFromEnvFile,
  connectionsFromExport,
  connectionsToEnvFile,
  connectionsToExport,
  connectionToFields,
  formatConnectionUri,
  parseConnectionJson,
  parseConnectionUri,
} from "@millrace/core/engine";
import { type Command, Option } from "commander";
import {
  addConnection,
  exportConnections,
  importConnections,
  removeConnection,
  testConnection,
} from "../../actions/connections.ts";
import { readTextFile } from "../../project/text-file.ts";
import type { Runner } from "../../runner.ts";
import { type ConnectionView, viewConnection, viewConnections } from "../../views/connections.ts";
import { asJsonFile, asYaml, readDataFile, writeExport } from "../export-files.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { cliActor, withRunner } from "../session.ts";
import { print, tell, warn } from "../terminal.ts";

const FIELDS = ["type", "host", "port", "login", "password", "schema", "extra"] as const;
const optionKey = (field: string): string =>
  `conn${field.charAt(0).toUpperCase()}${field.slice(1)}`;

export function addConnectionCommands(connections: Command): void {
  const add = connections
    .command("add <conn_id>")
    .description("Store a connection, encrypted")
    .addOption(
      new Option("--conn-uri <uri>", "the whole as a URI; - reads it from stdin").conflicts([
        "connJson",
        ...FIELDS.map(optionKey),
      ]),
    )
    .addOption(
      new Option("--conn-json <json>", "the whole as JSON; - reads it from stdin").conflicts(
        FIELDS.map(optionKey),
      ),
    )
    .option("--conn-description <text>", "what it is for")
    .option("--overwrite", "replace one that has this id");
  for (const field of FIELDS)
    add.option(`--conn-${field} <${field === "extra" ? "json" : field}>`, `its ${field}`);
  add.action((connId, options) => {
    if (!options.connUri && !options.connJson && !options.connType)
      add.error("error: give --conn-uri, --conn-json or --conn-type", { exitCode: 2 });
    const connection = connectionFromOptions(options);
    return withRunner(async (runner) => {
      await addConnection(runner, cliActor(), connId, connection, options);
      tell(`Added the connection ${connId}.`);
      if (connectionIdsInEnvironment(runner.project.env).includes(connId.toLowerCase()))
        warn("The environment sets a connection with this id, which wins over the stored one.");
    });
  });

  connections
    .command("get <conn_id>")
    .description("Show a connection, with its secrets masked")
    .addOption(outputOption())
    .action((connId, options) =>
      withRunner(async (runner) =>
        printConnections([await viewConnection(runner, connId, { asTasksSeeIt: true })], options),
      ),
    );

  connections
    .command("list")
    .description("List the stored connections, with their secrets masked")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        await printConnections((await viewConnections(runner)).items, options);
        const given = connectionIdsInEnvironment(runner.project.env);
        if (given.length > 0) tell(`Set by the environment: ${given.join(", ")}`);
      }),
    );

  connections
    .command("delete <conn_id>")
    .description("Delete a stored connection")
    .action((connId) =>
      withRunner((runner) =>
        removeConnection(runner, cliActor(), connId).then(() =>
          tell(`Deleted the connection ${connId}.`),
        ),
      ),
    );

  connections
    .command("test <conn_id>")
    .description("Check that the service answers")
    .action((connId) =>
      withRunner((runner) =>
        testConnection(runner, connId).then(() => print(`The connection ${connId} works.`)),
      ),
    );

  connections
    .command("export <file>")
    .description("Write the stored connections to a file, with passwords in clear; - is stdout")
    .addOption(
      new Option("--file-format <format>", "default: by the file's name, or else json").choices([
        "json",
        "yaml",
        "env",
      ]),
    )
    .action((file, { fileFormat }) => withRunner((runner) => exportTo(runner, file, fileFormat)));

  connections
    .command("import <file>")
    .description("Add the connections of a JSON, YAML or .env file, all or none")
    .option("--overwrite", "replace those that exist; otherwise they are skipped")
    .action((file, { overwrite = false }) =>
      withRunner((runner) => importFrom(runner, file, overwrite)),
    );
}

function connectionFromOptions(options: Record<string, string | undefined>): Connection {
  const { connUri, connJson, connDescription } = options;
  const read = (text: string): string => (text === "-" ? readTextFile("-").trim() : text);
  const fields = Object.fromEntries(
    FIELDS.map((field) => [field === "type" ? "conn_type" : field, options[optionKey(field)]]),
  );
  const connection = connUri
    ? parseConnectionUri(read(connUri))
    : connJson
      ? parseConnectionJson(read(connJson))
      : connectionFromFields(fields);
  return { ...connection, description: connDescription ?? connection.description };
}

function printConnections(
  connections: readonly ConnectionView[],
  options: OutputOptions,
): Promise<void> {
  const rows = connections.map((shown) => ({
    conn_id: shown.connId,
    ...connectionToFields(shown),
    extra_dejson: shown.extra ?? {},
    get_uri: formatConnectionUri(shown).replaceAll("%2A%2A%2A", "***"),
  }));
  return printRows(rows, options, {
    brief: ["conn_id", "conn_type", "host", "port", "schema", "login", "password", "extra"],
    whenEmpty: "No connection is stored. Add one with: millrace connections add",
  });
}

async function exportTo(runner: Runner, file: string, asked: string | undefined): Promise<void> {
  const format = asked ?? /\.(ya?ml|env)$/i.exec(file)?.[1]?.toLowerCase() ?? "json";
  const entries = await exportConnections(runner, cliActor(), file);
  const data = connectionsToExport(entries);
  const text =
    format === "env"
      ? connectionsToEnvFile(entries)
      : format === "json"
        ? asJsonFile(data)
        : await asYaml(data);
  writeExport(file, text, `${counted(entries.length, "connection")}, with passwords in clear,`);
}

async function importFrom(runner: Runner, file: string, overwrite: boolean): Promise<void> {
  const found = /\.env$/i.test(file)
    ? connectionsFromEnvFile(readTextFile(file))
    : connectionsFromExport(await readDataFile(file));
  const skipped = await importConnections(runner, cliActor(), file, found, { overwrite });
  tell(`Imported ${counted(found.size - skipped.length, "connection")}.`);
  if (skipped.length > 0)
    warn(
      `Skipped those that exist already: ${skipped.join(", ")}. Add --overwrite to replace them.`,
    );
}
