// Loaded with `--import` into a process under test. Its clock runs as usual, but is ahead by the
// milliseconds in the file that this module's URL names. See clock.ts.
import { readFileSync, writeFileSync } from "node:fs";

const file = new URL(import.meta.url).searchParams.get("file");
const timers = new Set();
let skippedMs = 0;

function now() {
  try {
    skippedMs = Number(readFileSync(file, "utf8"));
  } catch {
    // Nothing was skipped yet, or the test has ended.
  }
  return Number(process.hrtime.bigint() / 1_000_000n) + skippedMs;
}

// After a skip, this fires the timers that are due and then tells the test.
let toldMs;
setInterval(() => {
  now();
  if (toldMs === skippedMs) return;
  toldMs = skippedMs;
  for (const look of Array.from(timers)) if (timers.has(look)) look();
  try {
    writeFileSync(`${file}-${process.pid}`, String(toldMs));
  } catch {
    // The test has ended, or has filled the disk.
  }
}, 10).unref();

globalThis[Symbol.for("millrace.clock")] = {
  now,
  after(ms, fire) {
    const due = now() + ms;
    const cancel = () => {
      clearTimeout(timer);
      timers.delete(look);
    };
    const look = () => {
      clearTimeout(timer);
      const leftMs = due - now();
      if (leftMs > 0) return void (timer = setTimeout(look, leftMs));
      cancel();
      fire();
    };
    let timer = setTimeout(look, ms);
    timers.add(look);
    return cancel;
  },
  nodeArgs: ["--import", import.meta.url],
};
