import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { runnerDir } from "./installation.ts";
import { comesWithRunner, findPackage, readPackageJson } from "./package-json.ts";

export const TYPE_CHECKED = ["dags", "millrace.config.*"];

/** Points the editor at the project's own packages first, and then at those that came with the runner. */
export function editorSettings(home: string): string {
  const fromHome = (path: string): string =>
    relative(home, path).startsWith("..") ? path : `./${relative(home, path)}`;
  const paths: Record<string, string[]> = {};
  for (const name of Object.keys(readPackageJson(runnerDir).dependencies ?? {}).filter(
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
  return `${JSON.stringify({ compilerOptions, include: TYPE_CHECKED }, null, 2)}\n`;
}
