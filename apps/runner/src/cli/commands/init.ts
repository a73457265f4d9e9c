import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { runnerDir } from "../../project/installation.ts";
import { comesWithRunner, findPackage, readManifest } from "../../project/packages.ts";
import { projectHome } from "../../project/project.ts";
import { unwritable } from "../../project/state-dir.ts";
import { print } from "../terminal.ts";

const STARTER_FILES = ["dags/hello.ts", "data/cities.csv"];

export function addInitCommand(program: Command): void {
  program
    .command("init [folder]")
    .description("Start a small working project; no file is overwritten")
    .action((folder: string | undefined) => {
      const home = folder === undefined ? projectHome(process.env) : resolve(folder);
      const files = {
        ...Object.fromEntries(
          STARTER_FILES.map((name) => [
            name,
            readFileSync(join(runnerDir, "starter", name), "utf8"),
          ]),
        ),
        "tsconfig.json": editorSettings(home),
        ".gitignore": ".millrace/\n.env\nnode_modules/\n",
      };
      for (const [name, text] of Object.entries(files))
        print(`${create(join(home, name), text) ? "Wrote" : "Kept "} ${name}`);
      const way = relative(".", home);
      print(
        `\nTry it${way && ` from ${way.startsWith("..") ? home : way}`}:\n  millrace dags test hello\n  millrace standalone`,
      );
    });
}

function create(path: string, text: string): boolean {
  if (existsSync(path)) return false;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (cause) {
    throw unwritable(dirname(path), cause);
  }
}

/** Points the editor at the project's own packages first, and then at those that came with the runner. */
export function editorSettings(home: string): string {
  const fromHome = (path: string): string =>
    relative(home, path).startsWith("..") ? path : `./${relative(home, path)}`;
  const paths: Record<string, string[]> = {};
  for (const name of Object.keys(readManifest(runnerDir).dependencies ?? {}).filter(
    comesWithRunner,
  )) {
    const folder = findPackage(runnerDir, name);
    if (!folder || findPackage(home, name)) continue;
    const entries =
      name === "zod"
        ? { "": "index.d.ts" }
        : { "": "dist/index.d.ts", "/testing": "dist/testing/index.d.ts" };
    for (const [part, file] of Object.entries(entries)) {
      if (existsSync(join(folder, file)))
        paths[name + part] = [`./node_modules/${name}/${file}`, fromHome(join(folder, file))];
    }
  }
  const nodeTypes = findPackage(runnerDir, "@types/node");
  const compilerOptions = {
    target: "es2023",
    module: "preserve",
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    types: ["node"],
    typeRoots: ["./node_modules/@types", ...(nodeTypes ? [fromHome(dirname(nodeTypes))] : [])],
    paths,
  };
  return `${JSON.stringify({ compilerOptions, include: ["dags"] }, null, 2)}\n`;
}
