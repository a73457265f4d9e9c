// A throwaway copy of the examples, driven through the built command.
import { execFileSync, spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { createProject } from "../../runner/test/project.ts";

export const source = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export function copyExamples(...dagFiles) {
  const project = createProject();
  for (const path of dagFiles.length > 0 ? dagFiles.map((file) => `dags/${file}`) : ["dags"])
    cpSync(source(path), project.path(path), { recursive: true });
  return project;
}

export function makeData(project) {
  execFileSync(process.execPath, [source("scripts/make-data.mjs"), project.path("data")]);
}

/** The URL at which the examples' own server gives a sample. */
export async function serveSample(name) {
  const server = spawn(process.execPath, [source("scripts/serve-samples.mjs"), "0"]);
  onTestFinished(() => void server.kill());
  let output = "";
  server.stdout.on("data", (text) => (output += text));
  await expect.poll(() => output).toContain(name);
  return output.split("\n").find((url) => url.endsWith(name));
}
