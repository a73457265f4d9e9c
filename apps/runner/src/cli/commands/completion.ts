import { Argument, type Command } from "commander";
import { hasDatabase } from "../../open-runner.ts";
import { readProject } from "../../project/project.ts";
import { type NameKind, viewNames } from "../../views/names.ts";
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
  const parameter = takingValue(before.at(-1)) ?? command.registeredArguments[operands.length];
  if (!parameter || parameter.argChoices) return parameter?.argChoices ?? [];

  const kind = NAME_KINDS[parameter.name().replace("-", "_")];
  const project = readProject(process.env);
  // Pressing Tab must not create a database.
  if (!kind || !hasDatabase(project)) return [];
  return withRunner((runner) => viewNames(runner, kind, operands[0]));
}

/** What each argument or option names. */
const NAME_KINDS: Record<string, NameKind> = {
  dag_id: "dags",
  task_id: "tasks",
  run: "recentRuns",
  conn_id: "connections",
  key: "variables",
};
