import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { runnerDir } from "../../project/installation.ts";
import { findPackage } from "../../project/packages.ts";
import { type Project, readProject } from "../../project/project.ts";
import { prepareStateDir } from "../../project/state-dir.ts";
import { createRuntime } from "../../runtime.ts";
import { listLoadErrors } from "../../store/dag-files.ts";
import { listDags } from "../../store/dags.ts";
import { openDatabase } from "../../store/open.ts";
import { loadErrorText } from "../task-text.ts";
import { counted, paint, print } from "../terminal.ts";
import { editorSettings } from "./init.ts";

export function addCheckCommand(program: Command): void {
  program
    .command("check")
    .description("Load and type-check every DAG file, for CI; it leaves the database alone")
    .action(async () => {
      const project = readProject(process.env);
      const results = [await checkLoading(project), checkTypes(project)];
      if (results.includes(false)) process.exitCode = 1;
    });
}

async function checkLoading(project: Project): Promise<boolean> {
  prepareStateDir(project);
  const runtime = createRuntime(project, await openDatabase(":memory:"));
  try {
    await runtime.loader.refresh();
    const errors = await listLoadErrors(runtime.store.db);
    const dags = await listDags(runtime.store.db);
    for (const error of errors) print(loadErrorText(error));
    if (errors.length > 0)
      return verdict(
        false,
        `${counted(new Set(errors.map(({ path }) => path)).size, "file")} failed to load.`,
      );
    return verdict(
      dags.length > 0,
      dags.length > 0
        ? `Loaded ${counted(dags.length, "DAG")}.`
        : `There is no DAG in ${project.dagsDir}.`,
    );
  } finally {
    await runtime.close();
  }
}

interface TypeSettings {
  readonly compilerOptions?: { readonly paths?: object; readonly typeRoots?: readonly string[] };
}

function checkTypes({ home }: Project): boolean {
  const compiler = join(
    findPackage(home, "typescript") ?? findPackage(runnerDir, "typescript") ?? "",
    "bin/tsc",
  );
  const tsc = (...args: string[]) =>
    spawnSync(process.execPath, [compiler, ...args], {
      cwd: home,
      encoding: "utf8",
      maxBuffer: Infinity,
    });

  // The project's settings may point at packages where they lay on another machine.
  const ours = JSON.parse(editorSettings(home)) as TypeSettings;
  const shown = existsSync(join(home, "tsconfig.json")) ? tsc("--showConfig") : undefined;
  const own =
    shown?.status === 0 ? (JSON.parse(shown.stdout) as TypeSettings).compilerOptions : undefined;
  const places = {
    paths: { ...own?.paths, ...ours.compilerOptions?.paths },
    typeRoots: [...(own?.typeRoots ?? []), ...(ours.compilerOptions?.typeRoots ?? [])],
  };
  const settings = shown
    ? { extends: "./tsconfig.json", compilerOptions: places, include: ["dags"] }
    : ours;

  // It must lie in the project's folder, from which its paths count.
  const file = join(home, `.millrace-tsconfig-${process.pid}.json`);
  try {
    writeFileSync(file, JSON.stringify(settings));
    const { status, stdout, stderr } = tsc(
      "--project",
      file,
      "--noEmit",
      "--allowJs",
      "--pretty",
      String(process.stdout.isTTY === true),
    );
    if (stdout || stderr) print((stdout + stderr).trimEnd());
    return verdict(status === 0, status === 0 ? "The types are right." : "The type check failed.");
  } finally {
    rmSync(file, { force: true });
  }
}

function verdict(isGood: boolean, text: string): boolean {
  print(`${isGood ? paint("green", "✓") : paint("red", "✗")} ${text}`);
  return isGood;
}
