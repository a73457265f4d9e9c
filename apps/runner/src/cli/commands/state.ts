import { counted } from "@millrace/core";
import { parseJson } from "@millrace/core/engine";
import { type Command, Option } from "commander";
import { loadDag } from "../../actions/load-dags.ts";
import { resetState, restoreState, setState, stateTypes } from "../../actions/state.ts";

import type { Runner } from "../../runner.ts";
import { type StateView, viewState, viewStateHistory, viewStateKey } from "../../views/state.ts";
import { parseJsonInput, wholeNumber } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { UNPAGED } from "../../paging.ts";
import { cliActor, withRunner } from "../session.ts";
import { clip } from "../task-text.ts";
import { confirm, print, printable, tell } from "../terminal.ts";

const CELL_LENGTH = 60;

function withDag(dagId: string, work: (runner: Runner) => Promise<void>): Promise<void> {
  return withRunner(async (runner) => {
    await loadDag(runner, dagId);
    await work(runner);
  });
}

export function addStateCommands(state: Command): void {
  state
    .command("list <dag_id>")
    .description("Show a DAG's state, as its next run would read it")
    .addOption(outputOption())
    .action((dagId, options) =>
      withDag(dagId, async (runner) =>
        printChanges((await viewState(runner, dagId, UNPAGED)).items, options, "No state is set."),
      ),
    );

  state
    .command("get <dag_id> <key>")
    .description("Print one value as JSON")
    .addOption(outputOption())
    .action((dagId, key, options: OutputOptions) =>
      withDag(dagId, async (runner) => {
        const found = await viewStateKey(runner, dagId, key);
        if (options.output === "json" || options.output === "yaml")
          await printRows([found], options);
        else print(printable(JSON.stringify(found.value)));
      }),
    );

  state
    .command("history <dag_id> [key]")
    .description("List the changes, newest first, with the run or the user that made each")
    .option("-n, --limit <count>", "how many", wholeNumber(1), 100)
    .addOption(outputOption())
    .action((dagId, key, options) =>
      withDag(dagId, async (runner) => {
        const paging = { limit: options.limit, offset: 0 };
        const { items, total } = await viewStateHistory(runner, { dagId, key }, paging);
        await printChanges(items, options, "The state has never been set.");
        if (total > items.length) tell(`These are the newest of ${counted(total, "change")}.`);
      }),
    );

  state
    .command("set <dag_id> <key>")
    .argument("<value>", "JSON, or else text")
    .description("Give a key a value by hand")
    .addOption(
      new Option("--type <type>", "default: the type that the key holds now").choices(stateTypes),
    )
    .action((dagId, key, text, { type }) =>
      withDag(dagId, async (runner) => {
        await setState(runner, cliActor(), { dagId, key, value: valueIn(text, type), type });
        tell(
          `Set ${key} to ${printable(clip(JSON.stringify((await viewStateKey(runner, dagId, key)).value), 200))}.`,
        );
      }),
    );

  state
    .command("reset <dag_id> [key]")
    .description("Unset a key, or all of them, so that the next run starts afresh")
    .option("-y, --yes", "do not ask first")
    .action((dagId, key, { yes }) =>
      withDag(dagId, async (runner) => {
        if (key === undefined && !yes) await confirm(`Unset all the state of ${dagId}?`);
        const keys = await resetState(runner, cliActor(), dagId, key);
        tell(keys.length > 0 ? `Unset ${keys.join(", ")}. The history stays.` : "No state is set.");
      }),
    );

  state
    .command("restore <dag_id>")
    .argument("<change_id>", "as `state history` lists it", wholeNumber(1))
    .description("Give a key the value of one of its earlier changes")
    .action((dagId, changeId) =>
      withDag(dagId, async (runner) => {
        const key = await restoreState(runner, cliActor(), dagId, changeId);
        tell(`${key} is back at change ${changeId}.`);
      }),
    );
}

/** What begins like JSON must be JSON, so that a slip in quoting is not stored as text. */
function valueIn(text: string, type: string | undefined): unknown {
  if (type === "date" || type === "bigint") return text;
  return /^\s*["[{]/.test(text) || parseJson(text) !== undefined
    ? parseJsonInput(text, "The value")
    : text;
}

function printChanges(
  changes: readonly StateView[],
  options: OutputOptions,
  whenEmpty: string,
): Promise<void> {
  if (options.output === "json" || options.output === "yaml") return printRows(changes, options);
  const rows = changes.map(
    ({ change_id, key, value, is_set, changed_at, dag_run_id, username }) => ({
      change_id,
      key,
      value: is_set ? clip(JSON.stringify(value), CELL_LENGTH) : "(unset)",
      changed_at,
      by: dag_run_id ?? username,
    }),
  );
  return printRows(rows, options, { whenEmpty });
}
