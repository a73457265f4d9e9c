// No test can cut the power, so these watch the system calls: the database's log must be synced
// after the change is committed and before the answer is given.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { bin, createProject } from "./project.ts";
import { startServer } from "./server.ts";
import { databases, openTestStore } from "./stores.ts";

const canTrace = spawnSync("strace", ["-o", "/dev/null", "true"]).status === 0;
const DAG = `export default defineDag({ id: "d" }, (dag) => { dag.task("a", {}, () => 1); });`;

/** Starts strace. `steps` gives what it saw before the answer, as "write" and "sync" of the log. */
function trace(project, target, answer) {
  const calls = "trace=pwrite64,write,writev,fsync,fdatasync";
  const child = spawn("strace", ["-fy", "-s300", "-e", calls, "-o", "trace", ...target], {
    cwd: project.home,
    env: project.env,
  });
  onTestFinished(() => void child.kill());
  const done = once(child, "close");
  async function steps() {
    await done;
    const lines = project.notes("trace");
    const end = lines.findIndex((line) => answer.test(line));
    expect(end).toBeGreaterThan(0);
    return lines.slice(0, end).flatMap((line) => {
      const call = /(\w+)\(\d+<[^>]*millrace\.db-wal>/.exec(line)?.[1];
      return call ? (call.endsWith("sync") ? "sync" : call === "pwrite64" ? "write" : []) : [];
    });
  }
  return { child, steps };
}

describe.skipIf(!canTrace)("on SQLite, an answer comes after the sync", () => {
  test("of a command, of a run that was waited for, and of a call to the API", async () => {
    const { project, process: server, api } = await startServer({ "d.ts": DAG });
    const command = (answer, ...args) =>
      trace(project, [process.execPath, bin, ...args], answer).steps();

    const set = await command(/write\(1<.*etl/, "pools", "set", "etl", "1", "Loads");
    expect(set.slice(-2)).toEqual(["write", "sync"]);
    // The second sync is of what the scheduler wrote.
    const waited = await command(
      /write\(1<.*success/,
      "dags",
      "trigger",
      "d",
      "--wait",
      "-o",
      "json",
    );
    expect(waited.slice(-3)).toEqual(["write", "sync", "sync"]);

    const { child, steps } = trace(project, ["-p", String(server.child.pid)], /HTTP\/1.1 201/);
    await once(child.stderr, "data");
    expect((await api("POST pools", { name: "api", slots: 1 })).status).toBe(201);
    child.kill();
    expect((await steps()).join()).toContain("write,sync");
  });

  test("of `dags test`, which does not sync each of its steps", async () => {
    const project = createProject({
      "d.ts": `export default defineDag({ id: "d" }, (dag) => { dag.chain(...Array.from({ length: 40 }, (_, n) => dag.task("t" + n, {}, () => n))); });`,
    });
    const steps = await trace(
      project,
      [process.execPath, bin, "dags", "test", "d"],
      /write\(1<.*d succeeded/,
    ).steps();
    expect(steps.at(-1)).toBe("sync");
    expect(steps.filter((step) => step === "sync").length).toBeLessThan(20);
  });
});

test.skipIf(!canTrace)(
  "a try's files and their folders are synced before it succeeds",
  async () => {
    const project = createProject({
      "d.ts": `export default defineDag({ id: "d" }, (dag) => {
      dag.task("a", {}, (_, ctx) => { fs.writeFileSync(ctx.file("deep/rows.csv"), "1"); fs.symlinkSync("/", ctx.file("link")); });
    });`,
    });
    const target = [process.execPath, bin, "dags", "test", "d"];
    await trace(project, target, /write\(1<.*d succeeded/).steps();
    const lines = project.notes("trace");
    const before = lines.slice(
      0,
      lines.findIndex((line) => /write\(1<.* a succeeded/.test(line)) + 1,
    );
    const synced = before.flatMap(
      (line) => /fsync\(\d+<.*\.millrace\/(files[^>]*)>/.exec(line)?.[1] ?? [],
    );
    expect(synced.map((path) => path.replace(/^files\/d\/[^/]+/, "files/d/run")).sort()).toEqual([
      "files",
      "files/d",
      "files/d/run",
      "files/d/run/a",
      "files/d/run/a/try-1",
      "files/d/run/a/try-1/deep",
      "files/d/run/a/try-1/deep/rows.csv",
    ]);
  },
);

test.each(databases)(
  "on $name, a failed write drops only the versions that it may have made",
  async (database) => {
    const store = await openTestStore(database, Date.now);
    onTestFinished(store.close);
    const addVersion = async ({ db }, id, file) => {
      await db.insertInto("bundle").values({ hash: file, code: "", sources: "{}" }).execute();
      const manifest = JSON.stringify({ id: "d", tasks: [] });
      await db
        .insertInto("dag_version")
        .values({ id, dag_id: "d", number: id, bundle_hash: file, file, created_at: 0, manifest })
        .execute();
    };
    await store.write((tx) => addVersion(tx, 1, "first.ts"));
    const first = await store.version(1);

    const refused = store.write(async (tx) => {
      await addVersion(tx, 2, "undone.ts");
      throw new Error((await tx.version(2)).file);
    });
    await expect(refused).rejects.toThrow("undone.ts");
    await store.write((tx) => addVersion(tx, 2, "second.ts"));
    expect(await store.version(1)).toBe(first);
    expect((await store.version(2)).file).toBe("second.ts");
  },
);
