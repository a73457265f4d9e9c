import { counted } from "@millrace/core";
import type { Command } from "commander";
import { loadAllDags } from "../../actions/load-dags.ts";
import { openScratchRunner } from "../../open-runner.ts";
import { type Project, readProject } from "../../project/project.ts";
import { checkTypes, hasTypesToCheck } from "../../project/type-check.ts";
import { viewLoadErrors, viewLoadFindings } from "../../views/dag-files.ts";
import { viewNames } from "../../views/names.ts";
import { loadErrorText } from "../task-text.ts";
import { paint, print, printable } from "../terminal.ts";

export function addCheckCommand(program: Command): void {
  program
    .command("check")
    .description("Load and type-check every DAG file, for CI; it leaves the database alone")
    .action(async () => {
      const project = readProject(process.env);
      const loads = await checkLoading(project);
      if (!loads) process.exitCode = 1;
      if (!hasTypesToCheck(project)) return;
      const { isRight, report } = checkTypes(project, process.stdout.isTTY === true);
      if (report) print(report);
      if (!verdict(isRight, isRight ? "The types are right." : "The type check failed."))
        process.exitCode = 1;
    });
}

async function checkLoading(project: Project): Promise<boolean> {
  const runner = await openScratchRunner(project);
  try {
    await loadAllDags(runner);
    const errors = await viewLoadErrors(runner);
    const dags = await viewNames(runner, "dags");
    for (const error of errors) print(loadErrorText(error));
    for (const { message, remedy } of await viewLoadFindings(runner)) {
      if (remedy === null) verdict(true, printable(message));
      else print(`${paint("yellow", "!")} ${printable(`${message}\n  ${remedy}`)}`);
    }
    if (errors.length > 0) {
      if (dags.length > 0)
        verdict(true, `${counted(dags.length, "DAG")} will run: ${dags.join(", ")}.`);
      const files = new Set(errors.map(({ path }) => path));
      return verdict(false, `${counted(files.size, "file")} failed to load.`);
    }
    return verdict(
      dags.length > 0,
      dags.length > 0
        ? `Loaded ${counted(dags.length, "DAG")}.`
        : `There is no DAG in ${project.dagsDir}.`,
    );
  } finally {
    await runner.close();
  }
}

function verdict(isGood: boolean, text: string): boolean {
  print(`${isGood ? paint("green", "✓") : paint("red", "✗")} ${text}`);
  return isGood;
}
