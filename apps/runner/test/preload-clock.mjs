// Loaded with `--import` into a process under test. Its clock runs as usual, but is ahead by the
// milliseconds in the file that this module's URL names. See clock.ts.
import { readFileSync } from "node:fs";

const file = new URL(import.meta.url).searchParams.get("file");
let skippedMs = 0;

function now() {
  try {
    skippedMs = Number(readFileSync(file, "utf8"));
  } catch {
    // Nothing was skipped yet, or the test has ended.
  }
  return Number(process.hrtime.bigint() / 1_000_000n) + skippedMs;
}

globalThis[Symbol.for("millrace.clock")] = {
  now,
  after(ms, fire) {
    const due = now() + ms;
    const look = () => {
      const leftMs = due - now();
      if (leftMs <= 0) fire();
      else timer = setTimeout(look, Math.min(leftMs, 25));
    };
    let timer = setTimeout(look, 0);
    return () => clearTimeout(timer);
  },
  nodeArgs: ["--import", import.meta.url],
};
