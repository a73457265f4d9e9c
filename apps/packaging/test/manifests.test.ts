import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { publishedPackages, readPackageJson, root } from "../../../scripts/packages.mjs";

const packages = publishedPackages();
const IMPORTS =
  /^(?:import |(?:import|export|\})[^"\n]* from )"([^."][^"]*)";$|\bimport\("([^."][^"]*)"\)/gm;

// An install from a git URL gets third-party packages through the root's list alone.
test("the root's dependencies are those of all the published packages", () => {
  const asSpecs = ({ dependencies = {} }) =>
    Object.entries(dependencies)
      .filter(([name]) => !name.startsWith("@millrace/"))
      .map(([name, version]) => `${name}@${String(version)}`);
  const needed = new Set(packages.flatMap(({ manifest }) => asSpecs(manifest)));
  expect(new Set(asSpecs(readPackageJson(root)))).toEqual(needed);
});

describe.each(packages)("$manifest.name", ({ folder, manifest }) => {
  test("names the licence, the Node versions, and core as a peer", () => {
    const { license, engines } = readPackageJson(root);
    expect(manifest).toMatchObject({ license, engines, type: "module" });
    if (["@millrace/core", "@millrace/runner"].includes(manifest.name)) return;
    expect(manifest.peerDependencies["@millrace/core"]).toMatch(/^workspace:\^\d/);
    expect(manifest.dependencies ?? {}).not.toHaveProperty("@millrace/core");
  });

  // In the workspace, the root's packages would stand in for one that is not declared.
  test("declares every package that its built code and types import", () => {
    const imported = readdirSync(join(folder, "dist"), { recursive: true, encoding: "utf8" })
      .filter((file) => /\.[jt]s$/.test(file))
      .flatMap((file) => [...readFileSync(join(folder, "dist", file), "utf8").matchAll(IMPORTS)])
      .map((match) => match[1] ?? match[2])
      .filter((specifier) => !isBuiltin(specifier))
      .map((specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0]);
    const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    expect(imported).not.toEqual([]);
    expect(imported.filter((name) => !declared.includes(name))).toEqual([]);
  });
});
