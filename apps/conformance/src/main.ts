import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Suite } from "./suite.ts";
import { suites } from "./suites.ts";

const folder = resolve(process.argv[2] ?? fileURLToPath(new URL("../vectors", import.meta.url)));
const totals = { passed: 0, failed: 0, skipped: 0 };

function fail(name: string, error: unknown): void {
  totals.failed++;
  const message = error instanceof Error ? error.message : String(error);
  console.log(`FAIL ${name}\n${message.trimEnd().replace(/^/gm, "  ")}`);
}

function readCases(file: string): { id?: string }[] {
  const cases: unknown = JSON.parse(new TextDecoder().decode(readFileSync(join(folder, file))));
  if (Array.isArray(cases) && cases.length > 0) return cases;
  throw new Error("The file is not a JSON array with at least one case.");
}

async function runFile(file: string, check: Suite<never>): Promise<void> {
  const cases = readCases(file);
  for (const [index, vector] of cases.entries()) {
    const name = `${file} ${vector?.id ?? `case ${index + 1}`}`;
    try {
      const outcome = await check(vector as never, cases as never[]);
      if (outcome) console.log(`skip ${name}: ${outcome.skip}`);
      totals[outcome ? "skipped" : "passed"]++;
    } catch (error) {
      fail(name, error);
    }
  }
}

const present = Object.entries(suites).filter(([file]) => existsSync(join(folder, file)));
if (present.length === 0) {
  console.error(`There is no vector file in ${folder}.`);
  console.error(`Give a folder that holds one of: ${Object.keys(suites).join(", ")}.`);
}
for (const [file, check] of present) await runFile(file, check).catch((error) => fail(file, error));
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 || present.length === 0 ? 1 : 0;
