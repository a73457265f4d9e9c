import { existsSync } from "node:fs";
import { Argument, type Command } from "commander";
import { readProject } from "../../project/project.ts";
import type { Runner } from "../../runner.ts";
import { sqlitePath } from "../../store/open.ts";
import { findDag, listDags } from "../../store/queries/dags.ts";
import { listRuns } from "../../store/queries/history.ts";
import { listConnections, listVariables } from "../../store/queries/secrets.ts";
import { withRunner } from "../session.ts";
import { print } from "../terminal.ts";

// Candidates are read as lines and never expanded, since a variable's key may hold anything.
const SCRIPTS = {
  bash: `_millrace() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(millrace complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _millrace millrace`,
  zsh: `_millrace() {
  local -a found=(\${(f)"$(millrace complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) && compadd -a found || _files
}
compdef _millrace millrace`,
  fish: `complete -c millrace -a '(millrace complete -- (commandline -opc)[2..] "$(commandline -ct)" 2>/dev/null)'`,
};

export function addCompletionCommands(program: Command): void {
  program
    .command("completion")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .description("Print the script that lets a shell complete commands, flags and ids")
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));

  program.command("complete [words...]", { hidden: true }).action(async (words: string[]) => {
    const typed = words.at(-1) ?? "";
    for (const word of await candidates(program, words.slice(0, -1), typed))
      if (word.startsWith(typed)) print(word);
  });
}

async function candidates(
  command: Command,
  before: readonly string[],
  typed: string,
): Promise<readonly string[]> {
  const inner = command.commands.find((each) => each.name() === before[0]);
  if (inner) return candidates(inner, before.slice(1), typed);
  const help = command.createHelp();
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((each) => each.name());

  const takingValue = (word: string | undefined) =>
    command.options.find(
      ({ short, long, required }) => required && word !== undefined && [short, long].includes(word),
    );
  const operands = before.filter(
    (word, place) => !word.startsWith("-") && !takingValue(before[place - 1]),
  );
  const slot = takingValue(before.at(-1)) ?? command.registeredArguments[operands.length];
  if (!slot || slot.argChoices) return slot?.argChoices ?? [];

  const lookUp = LOOKUPS[slot.name().replace("-", "_")];
  const project = readProject(process.env);
  // Pressing Tab must not create a database.
  if (!lookUp || !(project.env.MILLRACE_DATABASE_URL || existsSync(sqlitePath(project)))) return [];
  return withRunner((runner) => lookUp(runner, operands[0] ?? ""));
}

const LOOKUPS: Record<string, (runner: Runner, dagId: string) => Promise<string[]>> = {
  dag_id: async ({ store }) =>
    (await listDags(store.db))
      .filter(({ status }) => status !== "missing")
      .map((dag) => dag.dag_id),
  async task_id({ store }, dagId) {
    const dag = await findDag(store.db, dagId);
    return dag ? [...(await store.version(dag.version)).graph.tasks.keys()] : [];
  },
  run: async ({ store }, dagId) =>
    (await listRuns(store.db, { dagId, limit: 20 })).map((run) => run.run_id),
  conn_id: async ({ store }) => (await listConnections(store.db)).map((row) => row.conn_id),
  key: async ({ store }) => (await listVariables(store.db)).map((row) => row.key),
};
