import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { publishedPackages, root } from "../../../scripts/packages.mjs";
import { checkoutFiles, newFolder, run, tool, write } from "./repository.ts";

const PAGES = /^((packages|apps)\/[^/]+\/)?README\.md$|^CONTRIBUTING\.md$|^docs\/.*\.md$/;
const BLOCKS = /^( *)```(?:ts|typescript)\b.*\n([^]*?)^\1```/gm;

/** A project from `millrace init`, in which every package of ours is installed. */
async function createProject() {
  const project = newFolder();
  onTestFinished(() => rmSync(project, { recursive: true }));
  mkdirSync(join(project, "node_modules/@millrace"), { recursive: true });
  for (const { folder, manifest } of publishedPackages()) {
    symlinkSync(folder, join(project, "node_modules", manifest.name));
  }
  for (const name of ["zod", "vitest"]) {
    symlinkSync(
      realpathSync(join(root, "node_modules", name)),
      join(project, "node_modules", name),
    );
  }
  await run(project, process.execPath, join(root, "apps/runner/bin/millrace.js"), "init");
  return project;
}

test("every TypeScript sample in the docs compiles as a module of its own", async () => {
  const project = await createProject();
  const pages = (await checkoutFiles())
    .filter((file) => PAGES.test(file))
    .map((file) => [file, readFileSync(join(root, file), "utf8")]);
  const wrong = ["wrong.md", 'Text\n```ts\nimport { nothing } from "@millrace/core";\n```\n'];

  // Its sample lies among the files of a scaffolded provider.
  cpSync(join(root, "apps/runner/starter/provider/src"), join(project, "dags/CONTRIBUTING.md"), {
    recursive: true,
    filter: (path) => !path.endsWith(".test.ts"),
  });

  let count = 0;
  for (const [page, text] of [...pages, wrong]) {
    for (const { index, 2: code } of text.matchAll(BLOCKS)) {
      // The blank lines keep the page's line numbers.
      const padding = "\n".repeat(text.slice(0, index).split("\n").length);
      write(join(project, "dags", page, `${count++}.mts`), padding + code);
    }
  }

  const report = await run(project, tool("tsc")).catch((error) => error.message);
  const errors = report
    .split("\n")
    .filter((line) => line.includes("error TS"))
    .map((line) => line.replace(/^dags\/(.*)\/\d+\.mts\((\d+),\d+\)/, "$1:$2"));
  expect(errors).toEqual([expect.stringMatching(/^wrong\.md:3: .*'nothing'/)]);
  expect(count).toBeGreaterThan(publishedPackages().length);
});
