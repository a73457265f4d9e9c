import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { file } from "./files.ts";

test("the README's example writes the file that it shows", () => {
  const root = new URL("..", import.meta.url);
  const readme = readFileSync(new URL("README.md", root), "utf8");
  const [input, code, totals] = [...readme.matchAll(/^```(?:csv|ts)\n(.*?)^```/gms)].map(
    ([, block]) => block,
  );
  const folder = dirname(file(input, "sales.csv"));
  const script = `process.chdir(${JSON.stringify(folder)});\n${code}`;
  execFileSync(process.execPath, ["--input-type=module", "--eval", script], { cwd: root });
  expect(readFileSync(join(folder, "totals.csv"), "utf8")).toBe(totals);
});
