import type { Command } from "commander";
import { examineDags } from "../../doctor/dags.ts";
import { failure, type Finding } from "../../doctor/finding.ts";
import { examineFolders, examineNode } from "../../doctor/machine.ts";
import { examineServices } from "../../doctor/services.ts";
import { readProject } from "../../project/project.ts";
import { prepareStateDir } from "../../project/state-dir.ts";
import { loadAllDags } from "../../actions/load-dags.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { withRunner } from "../session.ts";
import { paint, print, printable } from "../terminal.ts";

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("Check Node, folders, database, queue, DAG files and all that the DAGs name")
    .addOption(outputOption())
    .action(async (options: OutputOptions) => {
      const findings = await examine();
      if (findings.some(({ status }) => status === "error")) process.exitCode = 1;
      if (options.output !== "table") return printRows(findings, options);
      const marks = {
        ok: paint("green", "✓"),
        warning: paint("yellow", "!"),
        error: paint("red", "✗"),
      };
      for (const { check, status, message, remedy } of findings) {
        print(
          `${marks[status]} ${check.padEnd(12)}${printable(message)}${remedy ? `\n${" ".repeat(14)}${printable(remedy)}` : ""}`,
        );
      }
    });
}

/** Goes as far as it can: each stage needs the one before. */
async function examine(): Promise<Finding[]> {
  const findings = [examineNode(process.versions.node)];
  let stage = "settings";
  try {
    const project = readProject(process.env);
    stage = "folders";
    prepareStateDir(project);
    findings.push(...examineFolders(project));
    stage = "database";
    await withRunner(async (runner) => {
      findings.push(...(await examineServices(runner)));
      stage = "dags";
      await loadAllDags(runner);
      findings.push(...(await examineDags(runner)));
    });
  } catch (error) {
    findings.push(failure(stage, error));
  }
  return findings;
}
