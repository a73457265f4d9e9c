import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { run, write } from "../test/repository.ts";
import {
  installInto,
  millrace,
  runsTheStarterAndServesPages,
  scratch,
  showsTypes,
} from "./user.ts";

const repository = join(scratch, "repository");

describe("a git URL", () => {
  let project;
  beforeAll(async () => {
    project = await installInto("from-git", `git+file://${repository}`);
    await millrace(project, "init");
  });

  test("shows its types", () => showsTypes(project));
  test("runs the starter and serves the UI", () => runsTheStarterAndServesPages(project));

  test("brings the providers, and lets a script and a third party's provider link them", async () => {
    const providers = JSON.parse(await millrace(project, "providers", "list", "-o", "json"));
    expect(providers).toContainEqual(
      expect.objectContaining({ package_name: "@millrace/provider-s3", source: "runner" }),
    );
    expect(providers.filter(({ error }) => error)).toEqual([]);

    const staged = "./node_modules/millrace/release/node_modules/@millrace";
    await run(project, "npm", "install", `${staged}/core`, `${staged}/provider-http`);
    write(
      join(project, "script.mjs"),
      'import { http } from "@millrace/provider-http"; import "@millrace/core"; console.log(http.name);',
    );
    expect(await run(project, process.execPath, "script.mjs")).toBe("http\n");

    const provider = join(scratch, "third party");
    const manifest = {
      name: "their-provider",
      version: "1.0.0",
      type: "module",
      peerDependencies: { "@millrace/core": "*" },
    };
    write(join(provider, "package.json"), JSON.stringify(manifest));
    write(
      join(provider, "index.js"),
      'import { defineOperator } from "@millrace/core"; export const wave = defineOperator({ name: "wave", run: () => 1 });',
    );
    await run(provider, "npm", "pack");
    await run(project, "npm", "install", join(provider, "their-provider-1.0.0.tgz"));
    // The tutorial's project is a folder below the one that npm installs into.
    await millrace(project, "init", "below");
    const listed = await run(
      join(project, "below"),
      "npx",
      "--no",
      "millrace",
      "providers",
      "list",
      "-o",
      "json",
    );
    expect(JSON.parse(listed)).toContainEqual(
      expect.objectContaining({ package_name: "their-provider", operators: ["wave"], error: null }),
    );
  });
});

test("in a fresh clone, npm start scaffolds a provider that npm test and the linters pass", async () => {
  const clone = join(scratch, "clone");
  await run(scratch, "git", "clone", repository, clone);
  const longestName = "the-longest-name-that-it-takes";
  await run(clone, "npm", "start", "--", "providers", "new", longestName);
  expect(existsSync(join(clone, "release"))).toBe(false);

  const tested = await run(
    clone,
    "npm",
    "test",
    "--",
    `--filter=@millrace/provider-${longestName}`,
  );
  expect(tested).toMatch(/Tests +\d+ passed \(/);
  const folder = `packages/provider-${longestName}`;
  await run(clone, "npx", "oxlint", "--type-aware", "--deny-warnings", folder);
  await run(clone, "npx", "biome", "format", folder);
  await run(clone, process.execPath, "scripts/check-imports.mjs");
  expect(await run(clone, "git", "status", "--porcelain")).toBe(
    ` M pnpm-lock.yaml\n?? ${folder}/\n`,
  );
});
