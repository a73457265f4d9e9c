import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { defineDag, defineOperator, runProcess } from "../src/index.ts";
import {
  checkClosesWhatItOpens,
  checkLeaksNoSecret,
  checkMarksErrors,
  checkStopsOnAbort,
  runDag,
} from "../src/testing/index.ts";
import { isAlive } from "./processes.ts";
import { temporaryFolder } from "./temporary-folder.ts";

const shell = (script) => ["sh", "-c", script];

/** Runs `work` as a task, and gives the task with what `work` returned. */
async function inTask(work) {
  let value;
  const target = defineDag({ id: "d" }, (dag) => {
    dag.task("a", {}, async (_, ctx) => void (value = await work(ctx)));
  });
  return { ...(await runDag(target)).task("a"), value };
}

const run = (argv, options) => inTask((ctx) => runProcess(ctx, argv, options));

describe("a program", () => {
  test("gets its arguments as they are, its folder and its environment", async () => {
    const cwd = temporaryFolder();
    const { logs } = await run([...shell('pwd; echo "$0|$CITY|${HOME-none}"'), "a b; $c"], {
      cwd,
      env: { CITY: "Seoul", HOME: undefined },
    });
    expect(logs).toEqual([cwd, "a b; $c|Seoul|none"]);
  });

  test.each([
    ["text", () => "서울\n"],
    ["bytes", () => new TextEncoder().encode("서울\n")],
    ["a stream", () => Readable.from(["서", Buffer.from("울\n")])],
  ])("reads %s as its input", async (_, input) => {
    const { value } = await run(["cat"], { input: input(), stdout: "capture" });
    expect(value.stdout).toBe("서울\n");
  });

  test("may leave an endless input unread", async () => {
    const input = Readable.from(
      (function* () {
        for (;;) yield "line\n".repeat(1000);
      })(),
    );
    expect((await run(["head", "-n", "1"], { input })).value.lastLine).toBe("line");
    await expect.poll(() => input.destroyed).toBe(true);
  });

  test("has its output captured whole, or read by line, and then not logged", async () => {
    const lines = [];
    const { value, logs } = await run(shell("printf 'a\\r\\n\\nb'; printf 'c\\nd' >&2"), {
      stdout: "capture",
      stderr: (line) => lines.push(line),
    });
    expect({ value, lines, logs }).toEqual({
      value: { exitCode: 0, stdout: "a\r\n\nb", stderr: "", lastLine: "b" },
      lines: ["c", "d"],
      logs: [],
    });
  });

  test("returns the exit codes that were named, and throws the others", async () => {
    expect((await run(shell("exit 2"), { exitCodes: [2] })).value.exitCode).toBe(2);
    expect((await run(shell("exit 7"), { exitCodes: "any" })).value.exitCode).toBe(7);
    expect((await run(["true"], { exitCodes: [2], errorFamily: "dbt" })).error.code).toBe(
      "dbt/failed",
    );
    expect((await run(shell("kill $$"), { exitCodes: "any" })).error.code).toBe("process/killed");
  });

  test("holds up a task that forgot to await it", async () => {
    const cwd = temporaryFolder();
    await inTask((ctx) => void runProcess(ctx, shell("sleep 0.05; : > done"), { cwd }));
    expect(existsSync(join(cwd, "done"))).toBe(true);
  });
});

describe("a mistake", () => {
  test.each([
    ["not-installed", ["no-such-program"], {}, "no no-such-program on the PATH"],
    ["not-installed", ["./no/such/program"], {}, "./no/such/program does not exist"],
    ["not-executable", [import.meta.filename], {}, "may not be run"],
    ["bad-arguments", "ls -l", {}, "not a list"],
    ["bad-arguments", [], {}, "not a list"],
    ["bad-arguments", ["head", "-n", 1], {}, "not a list of strings"],
    ["bad-arguments", ["echo", "a\0b"], {}, "NUL"],
    ["bad-option", ["ls"], { stdout: "pipe" }, "`stdout`"],
    ["bad-option", ["ls"], { input: { rows: 1 } }, "`input`"],
    ["bad-option", ["ls"], { exitCodes: 1 }, "`exitCodes`"],
    ["bad-env", ["ls"], { env: { PORT: 80 } }, '"PORT"'],
    ["no-folder", ["ls"], { cwd: "no/such/folder" }, "no/such/folder"],
    ["too-large", ["echo", "x".repeat(3_000_000)], {}, "more than the system"],
    ["output-too-large", ["cat", "/dev/zero"], { stdout: "capture" }, "64 MiB"],
  ])("is named as %s (%#)", async (code, argv, options, message) => {
    expect((await run(argv, options)).error).toMatchObject({
      code: `process/${code}`,
      message: expect.stringContaining(message),
    });
  });

  test("in the caller's reader of lines ends the program and fails the task", async () => {
    const { error } = await run(shell("echo $$; exec sleep 600"), {
      stdout(pid) {
        throw new Error(pid);
      },
    });
    expect(error.message).toMatch(/^\d+$/);
    expect(isAlive(error.message)).toBe(false);
  });

  test("in the caller's input fails the task, and the program never takes it for whole", async () => {
    const cwd = temporaryFolder();
    async function* input() {
      yield "first half";
      throw new Error("The source broke.");
    }
    const { error } = await run(shell("cat && : > loaded"), { cwd, input: input() });
    expect([error.message, existsSync(join(cwd, "loaded"))]).toEqual(["The source broke.", false]);
  });
});

describe("a daemon", () => {
  const daemon = "(setsid sleep 600 > /dev/null 2>&1 & echo $!)";

  test("lives as long as the try", async () => {
    const { value } = await inTask(async (ctx) => {
      const { lastLine: pid } = await runProcess(ctx, shell(daemon));
      return { pid, wasAlive: isAlive(pid) };
    });
    expect([value.wasAlive, isAlive(value.pid)]).toEqual([true, false]);
  });

  test("ends with the program that is aborted, and another program's does not", async () => {
    const { value } = await inTask(async (ctx) => {
      const pids = [(await runProcess(ctx, shell(daemon))).lastLine];
      const controller = new AbortController();
      const reason = await runProcess(ctx, shell(`${daemon}; sleep 600`), {
        signal: controller.signal,
        stdout: (pid) => (pids.push(pid), controller.abort("Enough.")),
      }).catch((thrown) => thrown);
      return [reason, ...pids.map(isAlive)];
    });
    expect(value).toEqual(["Enough.", true, false]);
  });
});

test("an operator that is written on it passes the provider checks", async () => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "started"), "");
  const operator = defineOperator({
    name: "tool",
    run: async ({ script }, ctx) =>
      (await runProcess(ctx, shell(script), { cwd, input: "", errorFamily: "tool" })).exitCode,
  });
  const trial = (script) => ({ operator, options: { script } });
  const whenBusy = () => expect.poll(() => readFileSync(join(cwd, "started"), "utf8")).not.toBe("");

  await checkStopsOnAbort({ ...trial("trap '' TERM; echo $$ > started; sleep 600"), whenBusy });
  await checkClosesWhatItOpens(trial("sleep 600 &"));
  await checkClosesWhatItOpens({ ...trial("exit 1"), fails: true });
  await checkMarksErrors({ ...trial("exit 1"), retryable: true });
  await checkMarksErrors({ run: (ctx) => runProcess(ctx, ["no-such-program"]), retryable: false });
  await checkClosesWhatItOpens({ run: (ctx) => runProcess(ctx, ["no-such-program"]), fails: true });
  vi.stubEnv("MILLRACE_VAR_API_KEY", "key-of-the-day");
  onTestFinished(() => void vi.unstubAllEnvs());
  await checkLeaksNoSecret({ ...trial("env"), variables: { api_key: "key-of-the-day" } });
  expect(isAlive(readFileSync(join(cwd, "started"), "utf8").trim())).toBe(false);
});
