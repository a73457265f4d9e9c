// A throwaway project, driven through the built command as a user would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { HEARTBEAT_MS } from "../src/scheduling/liveness.ts";
import { createTestClock } from "./clock.ts";

export const bin = fileURLToPath(new URL("../bin/millrace.js", import.meta.url));

/** What most DAG files in tests import. */
const prelude = `import { asset, bash, defineDag, defineHook, each, jinja, sh, triggerDag, variable, waitForFile, waitForTask } from "@millrace/core"; import * as fs from "node:fs"; import { setTimeout as sleep } from "node:timers/promises"; const note = (name, text = "") => fs.appendFileSync(name, text + "\\n"); const until = async (name) => { while (!fs.existsSync(name)) await sleep(20); };`;

/** A press that follows another too closely counts as the same one. */
export async function pressCtrlC({ child }) {
  await sleep(300);
  child.kill("SIGINT");
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function guardianOf({ child: { pid } }) {
  const read = (one, file) => {
    try {
      return readFileSync(`/proc/${one}/${file}`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc")
    .map(Number)
    .filter((one) => one && new RegExp(`\\) . ${pid} `).test(read(one, "stat")))
    .find((one) => read(one, "cmdline").includes("guardian"));
}

/** `dags` maps a file's name to its code. The prelude takes up no line, so line numbers hold. */
export function createProject(dags = {}, settings = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "millrace-test-")));
  const inherited = Object.entries(process.env).filter(
    // With extra certificates, Node 20 spends longer on each start than most commands take.
    ([name]) => !/^(MILLRACE|AIRFLOW)_|^NODE_EXTRA_CA_CERTS$/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    MILLRACE_HOME: home,
    MILLRACE_LOAD_TIMEOUT: "60s",
    ...settings,
  };
  const clock = createTestClock(join(home, ".clock"));
  const started = [];
  onTestFinished(async () => {
    for (const { child } of started) child.kill("SIGKILL");
    await Promise.all(started.map(({ done }) => done));
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });

  function start(args, options = {}) {
    // Only the commands that hold leases need the clock, and loading it takes a moment.
    const nodeArgs = /^(scheduler|worker|standalone)$/.test(args[0]) ? clock.nodeArgs : [];
    const child = spawn(process.execPath, [...nodeArgs, bin, ...args], {
      cwd: options.cwd ?? home,
      env: { ...env, ...options.env },
    });
    const seen = { stdout: "", stderr: "", output: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        seen[stream] += text;
        seen.output += text;
      });
    }
    child.stdin.on("error", () => {}).end(options.input);
    const done = once(child, "close").then(([code]) => ({
      stdout: seen.stdout,
      stderr: seen.stderr,
      output: seen.output,
      code,
    }));
    const command = Object.assign(seen, { child, done });
    started.push(command);
    return command;
  }

  const project = {
    home,
    env,
    start,
    clock,
    path: (name) => join(home, name),
    has: (name) => existsSync(join(home, name)),
    read: (name) => readFileSync(join(home, name), "utf8"),
    /** The lines that tasks wrote with `note`. */
    notes: (name) => (project.has(name) ? project.read(name).split("\n").slice(0, -1) : []),
    write(name, text = "") {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text);
    },
    writeDag: (name, code) => project.write(`dags/${name}`, prelude + code),
    run: (...args) => start(args).done,
    /** Fails the test unless the command succeeds. */
    async ok(...args) {
      const result = await project.run(...args);
      if (result.code !== 0)
        throw new Error(`millrace ${args.join(" ")} exited ${result.code}:\n${result.output}`);
      return result;
    },
    json: async (...args) => JSON.parse((await project.ok(...args, "-o", "json")).stdout),
    async scheduler(options) {
      const scheduler = start(["scheduler"], options);
      await expect.poll(() => scheduler.output).toContain("Scheduling");
      return scheduler;
    },
    /** Skips to the next heartbeat, and so the next sweep, of each live process, and waits for them. */
    async skipToHeartbeat() {
      const beats = async () =>
        (await project.json("workers", "list")).map((row) => row.id + row.latest_heartbeat);
      const before = await beats();
      clock.skip(HEARTBEAT_MS);
      await expect
        .poll(async () => (await beats()).filter((beat) => before.includes(beat)))
        .toEqual([]);
    },
    /** By task id, with the map index in brackets. */
    async states(dagId, runId) {
      const rows = await project.json("tasks", "states-for-dag-run", dagId, runId);
      return Object.fromEntries(
        rows.map((row) => [
          row.map_index < 0 ? row.task_id : `${row.task_id}[${row.map_index}]`,
          row.state,
        ]),
      );
    },
    log: async (...args) => (await project.ok("tasks", "logs", ...args)).stdout,
  };
  mkdirSync(join(home, "dags"));
  for (const [name, code] of Object.entries(dags)) project.writeDag(name, code);
  return project;
}
