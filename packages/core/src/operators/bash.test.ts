import { existsSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { isAlive } from "../../test/processes.ts";
import { attempt, runBash } from "../../test/templates.ts";
import { temporaryFolder } from "../../test/temporary-folder.ts";
import { bash, defineDag, each, sh } from "../index.ts";
import { runDag } from "../testing/index.ts";

afterEach(() => vi.unstubAllEnvs());

describe("output", () => {
  test("is logged by line, and the last line of standard output is the value", async () => {
    const task = await runBash({ command: sh`printf 'a\r\nb\n\n'; printf warning >&2` });
    expect(task.value).toBe("b");
    expect(task.logs.toSorted((a, b) => a.localeCompare(b))).toEqual(["", "a", "b", "warning"]);
  });

  test("leaves Node able to follow the links of installed packages", async () => {
    const folder = realpathSync(temporaryFolder());
    const file = join(folder, "real.cjs");
    writeFileSync(file, "");
    symlinkSync(file, join(folder, "link.cjs"));
    const require = createRequire(file);
    require.resolve("./real.cjs");
    await runBash({ command: sh`true` });
    expect(require.resolve("./link.cjs")).toBe(file);
  });

  test("can be written to /dev/stdout and /dev/stderr", async () => {
    expect(await runBash({ command: sh`echo a | tee /dev/stderr > /dev/stdout` })).toMatchObject({
      value: "a",
      logs: ["a", "a"],
    });
  });

  test("is whole when there is much of it, and when a character spans two reads", async () => {
    const task = await runBash({ command: sh`seq -f '서울%g' 100000` });
    expect(task.logs.join()).toBe(Array.from({ length: 100_000 }, (_, i) => `서울${i + 1}`).join());
  });

  test("with an endless last line is no value", async () => {
    const { error } = await runBash({ command: sh`printf '%03000000d' 1` });
    expect(error.code).toBe("bash/line-too-long");
  });

  test("is not awaited from a process left in the background, which ends with the try", async () => {
    const { value } = await runBash({ command: sh`cat; sleep 600 & echo $!` });
    expect([value, isAlive(value)]).toEqual([expect.stringMatching(/^\d+$/), false]);
  });
});

describe("the outcome", () => {
  test("of exit code 99 is a skip", async () => {
    expect((await runBash({ command: sh`exit 99` })).state).toBe("skipped");
  });

  test.each([
    [sh`echo no such table >&2; exit 3`, "exited with code 3: no such table"],
    [sh`false; echo on`, "exited with code 1"],
    [sh`false | true`, "exited with code 1"],
    [sh`echo $NEVER_SET`, "unbound variable"],
    [sh`kill -KILL $$`, "killed by SIGKILL"],
  ])("of failure %# is retried, and names the cause", async (command, message) => {
    expect(await runBash({ command }, {}, { retries: 1 })).toMatchObject({
      state: "failed",
      tries: 2,
      error: { message: expect.stringContaining(message) },
    });
  });

  test.each([
    ["bash/not-tagged", { command: "ls" }],
    ["bash/not-tagged", { command: { script: "ls", env: {} } }],
    ["bash/no-folder", { command: sh`ls`, cwd: "no/such/folder" }],
    ["bash/bad-env", { command: sh`ls`, env: { "A=B": "1" } }],
    ["bash/bad-env", { command: sh`ls`, env: { A: 1 } }],
    ["bash/not-installed", { command: sh`ls`, env: { PATH: "/no/such/folder" } }],
  ])("of bad options is %s", async (code, options) => {
    expect((await runBash(options)).error.code).toBe(code);
  });

  test("without a temporary folder names it", async () => {
    vi.stubEnv("TMPDIR", "/no/such/folder");
    expect((await runBash({ command: sh`ls` })).error.message).toContain("/no/such/folder");
  });

  test("of a mapped task is one value for each item", async () => {
    const folders = [temporaryFolder(), temporaryFolder()];
    const target = defineDag({ id: "d" }, (dag) =>
      dag.add("where", bash, { command: sh`pwd`, cwd: each(folders) }),
    );
    expect((await runDag(target)).outputs).toEqual(folders);
  });
});

describe("the environment", () => {
  test("names the try, under Millrace's names and Airflow's", async () => {
    const { logs } = await runBash(
      { command: sh`env`, env: { CITY: "Seoul" } },
      {},
      { owner: "ana" },
    );
    const facts = [
      "DAG_ID=report",
      "TASK_ID=run",
      "TRY_NUMBER=1",
      "DAG_OWNER=ana",
      "LOGICAL_DATE=2024-03-09T00:00:00+00:00",
    ];
    expect(logs).toEqual(
      expect.arrayContaining([
        ...facts.flatMap((fact) => [`MILLRACE_CTX_${fact}`, `AIRFLOW_CTX_${fact}`]),
        expect.stringMatching(/^AIRFLOW_CTX_DAG_RUN_ID=test__/),
        expect.stringMatching(/^MILLRACE_HOME=\//),
        "CITY=Seoul",
      ]),
    );
  });

  test("is inherited, but for Millrace's secrets, connections and variables", async () => {
    const own = "SECRET_KEY ADMIN_PASSWORD DATABASE_URL QUEUE_URL CONN_DB VAR_TOKEN".split(" ");
    const names = [...own.map((name) => `MILLRACE_${name}`), "AIRFLOW_CONN_DB", "AIRFLOW_VAR_A"];
    for (const name of [...names, "ORDINARY"]) vi.stubEnv(name, "planted");
    const { logs } = await runBash({ command: sh`env` });
    expect(logs.filter((line) => line.endsWith("=planted"))).toEqual(["ORDINARY=planted"]);
  });
});

describe("stopping a try", () => {
  async function stopOnceStarted(command, cwd) {
    const controller = new AbortController();
    const pids = [];
    const log = (_level, line) => {
      if (!line.startsWith("pids ")) return;
      pids.push(...line.split(" ").slice(1));
      controller.abort(new Error("Cancelled"));
    };
    const { outcome } = await attempt(bash, { command, cwd }, { log, stop: controller.signal });
    expect(outcome).toMatchObject({ kind: "failed", error: { message: "Cancelled" } });
    return pids;
  }

  test("ends the shell and all below it, even what ignores SIGTERM", async () => {
    const pids = await stopOnceStarted(
      sh`( trap '' TERM; sleep 600 & echo pids $$ $BASHPID $!; wait ) & wait`,
    );
    await expect.poll(() => pids.map(isAlive)).toEqual([false, false, false]);
  });

  test("lets the script tidy up first", async () => {
    const cwd = temporaryFolder();
    await stopOnceStarted(sh`trap ': > tidied' EXIT; sleep 600 & echo pids $$; wait`, cwd);
    expect(existsSync(join(cwd, "tidied"))).toBe(true);
  });
});
