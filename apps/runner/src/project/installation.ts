import { fileURLToPath } from "node:url";
import { readManifest } from "./packages.ts";

/** The runner's own package folder. Every built file lies two levels below it. */
export const runnerDir = fileURLToPath(new URL("../..", import.meta.url));

export function runnerVersion(): string {
  return readManifest(runnerDir).version;
}
