import { readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { publishedPackages, readPackageJson, root } from "../../../scripts/packages.mjs";
import { checkoutFiles, newFolder, run, snapshot, tool, write } from "./repository.ts";

const RELEASE_FILES =
  /(^|\/)(package\.json|CHANGELOG\.md)$|^pnpm-workspace|^\.changeset\/.*(?<!\.md)$/;
const HTTP = "packages/provider-http";

/** Releases one change in a copy of the workspace. */
async function release(name, bump) {
  const copy = newFolder();
  onTestFinished(() => rmSync(copy, { recursive: true }));
  const files = (await checkoutFiles()).filter((file) => RELEASE_FILES.test(file));
  await snapshot(copy, files);
  write(join(copy, ".changeset/change.md"), `---\n"${name}": ${bump}\n---\n\nA new thing.\n`);
  await run(copy, tool("changeset"), "version");
  const folders = publishedPackages().map(({ folder }) => relative(root, folder));
  return {
    copy,
    changed: (await run(copy, "git", "diff", "--name-only")).trim().split("\n"),
    bumped: folders.filter(
      (folder) =>
        readPackageJson(join(copy, folder)).version !== readPackageJson(join(root, folder)).version,
    ),
  };
}

test.each([HTTP, "packages/provider-postgres", "packages/core"])(
  "a compatible change to %s touches only its version and its changelog",
  async (folder) => {
    const { name } = readPackageJson(join(root, folder));
    const { copy, changed, bumped } = await release(name, "patch");
    expect(bumped).toEqual([folder]);
    expect(changed).toEqual([`${folder}/CHANGELOG.md`, `${folder}/package.json`]);
    const { version } = readPackageJson(join(copy, folder));
    expect(readFileSync(join(copy, folder, "CHANGELOG.md"), "utf8")).toMatch(
      new RegExp(`^# ${name}\n+## ${version}\n+### Patch Changes\n+- A new thing.\n+## `),
    );
  },
);

test("a breaking change to a provider bumps the runner that brings it, and nothing else", async () => {
  const { bumped } = await release("@millrace/provider-http", "major");
  expect(bumped).toEqual([HTTP, "apps/runner"]);
});
