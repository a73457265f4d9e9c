import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defineDag } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { onTestFinished, vi } from "vitest";
import { python } from "../src/index.ts";

export const interpreter = process.env.MILLRACE_TEST_PYTHON;

/** Makes a project of these files, and gives the path of a file in it. */
export function project(files) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "millrace-python-test-")));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  vi.stubEnv("MILLRACE_HOME", home);
  vi.stubEnv("MILLRACE_PYTHON", interpreter);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true, force: true });
  });
  return (name = "") => join(home, name);
}

/** Runs a function of dags/job.py as a task. */
export async function call(name, inputs = {}, { task, run, ...options } = {}) {
  const operator = python({ file: "job.py", function: name, ...options });
  const dag = defineDag({ id: "d", ...run?.dag }, (d) => d.add("t", operator, inputs, task));
  const result = await runDag(dag, { filesDir: join(process.env.MILLRACE_HOME, ".files"), ...run });
  const ended = result.task("t");
  return { ...ended, value: ended.state === "success" ? result.outputs : undefined };
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
