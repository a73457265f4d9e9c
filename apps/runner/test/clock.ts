import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, stampPid } from "../src/pid-stamps.ts";
import { FENCE_AFTER_MS, HEARTBEAT_MS } from "../src/scheduling/liveness.ts";

/**
 * The clock of a project's processes and their guardians. It runs at the usual pace, so a busy
 * machine brings no lease to its end, and a test skips the waits that it is about.
 */
export function createTestClock(file) {
  const preload = new URL("./preload-clock.mjs", import.meta.url);
  preload.searchParams.set("file", file);
  let skippedMs = 0;

  function skip(ms) {
    skippedMs += ms;
    writeFileSync(`${file}.new`, String(skippedMs));
    renameSync(`${file}.new`, file);
  }
  const isAnyBehind = () =>
    readdirSync(dirname(file))
      .filter((name) => name.startsWith(`${basename(file)}-`))
      .map((name) => Number(name.split("-").at(-1)))
      .filter((pid) => isAlive(stampPid(pid)))
      .some((pid) => Number(readFileSync(`${file}-${pid}`, "utf8")) !== skippedMs);

  return {
    nodeArgs: ["--import", preload.href],
    /** To a process, a long skip looks like a freeze of its own. */
    skip,
    /** Skips in steps, and waits for each process to act on it. None may be frozen. */
    async advance(ms) {
      for (let done = 0; done < ms; ) {
        // A whole heartbeat could jump from just before a runner's pause to its guardian's kill.
        const step = Math.min(ms - done, done < FENCE_AFTER_MS ? HEARTBEAT_MS / 4 : HEARTBEAT_MS);
        done += step;
        skip(step);
        while (isAnyBehind()) await sleep(2);
      }
    },
  };
}
