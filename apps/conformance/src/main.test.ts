import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

function conformance(...args) {
  const main = fileURLToPath(new URL("../dist/main.js", import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], {
    encoding: "utf8",
  });
  return { status, stdout, stderr, summary: stdout.trimEnd().split("\n").at(-1) };
}

function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "millrace-vectors-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("the bundled vectors pass", () => {
  const { status, stdout, summary } = conformance();
  expect(stdout).not.toContain("FAIL");
  expect(summary).toMatch(/^[1-9]\d* passed, 0 failed, \d+ skipped$/);
  expect(status).toBe(0);
});

test.each([
  ["timetables.json", (vector) => vector.expected.pop()],
  ["timetables-airflow-faults.json", (vector) => (vector.endDate = vector.startDate)],
  ["trigger-rules.json", (vector) => (vector.expected = "wait")],
  ["dag-runs.json", (vector) => vector.expected.tasks.a.tryNumber++],
  ["connections.json", (vector) => (vector.expected = { error: "invalid" })],
  ["templates.json", (vector) => (vector.expected.text += " ")],
])("a corrupted case in %s is listed, and fails the command", (file, corrupt) => {
  const [first, second] = JSON.parse(readFileSync(new URL(`../vectors/${file}`, import.meta.url)));
  corrupt(first);
  const { status, stdout, summary } = conformance(
    folderWith({ [file]: JSON.stringify([first, second]) }),
  );
  expect(stdout).toContain(`FAIL ${file} ${first.id}\n`);
  expect(summary).toBe("1 passed, 1 failed, 0 skipped");
  expect(status).toBe(1);
});

test("a file that is not JSON fails by name", () => {
  expect(conformance(folderWith({ "timetables.json": "[{" }))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("FAIL timetables.json\n"),
  });
});

test("a folder with no vector file fails", () => {
  expect(conformance(folderWith({}))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("There is no vector file"),
  });
});
