import { renameSync, writeFileSync } from "node:fs";

/**
 * The clock of a project's processes and their guardians. It runs at the usual pace, so a busy
 * machine brings no lease to its end, and a test skips the waits that it is about.
 */
export function createTestClock(file) {
  const preload = new URL("./preload-clock.mjs", import.meta.url);
  preload.searchParams.set("file", file);
  let skippedMs = 0;
  return {
    nodeArgs: ["--import", preload.href],
    skip(ms) {
      skippedMs += ms;
      writeFileSync(`${file}.new`, String(skippedMs));
      renameSync(`${file}.new`, file);
    },
  };
}
