import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "./temporary-folder.ts";

const script = join(import.meta.dirname, "../../../scripts/check-imports.mjs");

function check(files) {
  const root = temporaryFolder();
  for (const [path, text] of Object.entries({
    "apps/.DS_Store": "",
    "packages/.DS_Store": "",
    ...files,
  })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return spawnSync(process.execPath, [script, root], { encoding: "utf8" });
}

const importing = (specifier) => `import { a } from "${specifier}";\n`;

test("imports that point the right way pass", () => {
  const result = check({
    "packages/core/src/plan/a.ts": importing("../time/b.ts") + importing("node:util"),
    "packages/core/src/a.test.ts": importing("@millrace/transforms"),
    "packages/core/src/name.ts": 'export const name = "@millrace/core";\n',
    "packages/provider-s3/src/a.ts": importing("@millrace/core"),
    "packages/provider-redshift/src/a.ts": importing("@millrace/provider-postgres"),
    "apps/runner/src/a.ts": importing("@millrace/core/engine") + importing("node:fs"),
    "apps/runner/src/cli/commands/a.ts": importing("../../views/b.ts") + importing("../../c.ts"),
    "apps/examples/src/a.ts": importing("@millrace/provider-s3"),
  });
  expect(result).toMatchObject({ status: 0, stderr: "" });
});

test("each import that points the wrong way is listed", () => {
  const wrong = [
    ["packages/core/src/a.ts", "@millrace/transforms"],
    ["packages/provider-s3/src/a.ts", "@millrace/core/engine"],
    ["packages/provider-s3/src/b.ts", "@millrace/provider-http"],
    ["packages/provider-s3/src/c.ts", "../../core/src/errors.ts"],
    ["apps/runner/src/deep/a.tsx", "@millrace/provider-s3"],
    ["packages/core/src/plan/a.ts", "node:fs/promises"],
    ["packages/core/src/schedule/a.ts", "fs"],
    ["apps/runner/src/scheduling/a.ts", "../store/runs.ts"],
    ["apps/runner/src/scheduling/b.ts", "kysely"],
    ["apps/runner/src/cli/commands/a.ts", "../../store/queries/runs.ts"],
    ["apps/runner/src/api/a.ts", "../runs/lookup.ts"],
    ["apps/runner/src/api/b.ts", "../doctor/dags.ts"],
    ["apps/runner/src/views/a.ts", "../actions/pools.ts"],
    ["apps/runner/src/execution/a.ts", "../runner.ts"],
    ["apps/runner/src/notify.ts", "./engine/engine.ts"],
    ["apps/runner/src/helpers/a.ts", "../store/store.ts"],
    ["packages/core/src/dag/a.ts", "../attempt/perform.ts"],
  ];
  const { status, stderr } = check(
    Object.fromEntries(wrong.map(([file, specifier]) => [file, importing(specifier)])),
  );
  for (const [file, specifier] of wrong) expect(stderr).toContain(`${file} imports "${specifier}"`);
  expect(status).toBe(1);
});

test.each([
  'import "@millrace/runner";',
  'import type {\n  A,\n  B,\n} from "@millrace/runner";',
  'export * from "@millrace/runner";',
  'import data from "@millrace/runner" with { type: "json" };',
  'const late = await import("@millrace/runner");',
  'const late = await import(\n  "@millrace/runner"\n);',
])("an import is seen as %j", (text) => {
  expect(check({ "packages/core/src/a.ts": text }).stderr).toContain('imports "@millrace/runner"');
});
