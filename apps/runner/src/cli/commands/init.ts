import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { editorSettings } from "../../project/editor-settings.ts";
import { runnerDir } from "../../project/installation.ts";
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
