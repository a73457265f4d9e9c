import { readFileSync } from "node:fs";
import { refusal } from "@millrace/core";
import { type Command, Option } from "commander";
import { changeKey } from "../../actions/change-key.ts";
import { cliActor, withRunner } from "../session.ts";
import { confirm, print, tell } from "../terminal.ts";

interface Options {
  readonly oldKeyFile?: string;
  readonly lost?: boolean;
  readonly yes?: boolean;
}

export function addChangeKeyCommand(db: Command): void {
  const command = db
    .command("change-key")
    .description(
      "Move the database to a new secret key: MILLRACE_SECRET_KEY, or else the key file, which is made if it is missing",
    )
    .addOption(new Option("--old-key-file <file>", "holds the key so far").conflicts("lost"))
    .option("--lost", "give the old key up, with all that it encrypted")
    .option("-y, --yes", "do not ask first")
    .action(async ({ oldKeyFile, lost, yes }: Options) => {
      if (!oldKeyFile && !lost)
        command.error("error: give --old-key-file or --lost", { exitCode: 2 });
      const old = oldKeyFile ? readKeyFile(oldKeyFile) : undefined;
      if (lost && !yes)
        await confirm(
          "Delete every connection and variable, and leave all results, confs and state unreadable?",
        );
      const deleted = await withRunner((runner) => changeKey(runner, cliActor(), old));
      for (const name of deleted) print(`Deleted ${name}`);
      tell("The key is changed. Give it to every process. Earlier backups need the old one.");
    });
}

function readKeyFile(path: string): string {
  try {
    return readFileSync(path, "utf8").trim();
  } catch (cause) {
    throw refusal(
      "secret/no-key-file",
      `The file ${path} cannot be read (${(cause as NodeJS.ErrnoException).code}).`,
      "Give a file that holds the old key, or /dev/stdin to pipe it in.",
      cause,
    );
  }
}
