import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { isAlive, stateOf } from "../test/processes.ts";
import { killTree, listTree, markedCommand, pauseTree, resumeTree } from "./process-tree.ts";

/** Starts a marked script, and waits for the pids that it prints on one line. */
async function start(script) {
  const mark = 2 ** 52 + randomInt(2 ** 47);
  const { argv, env } = markedCommand(["bash", "-c", script], process.env, mark);
  const child = spawn(argv[0], argv.slice(1), { env, detached: true });
  const tree = { roots: [child.pid], hasMark: (other) => other === mark };
  onTestFinished(() => killTree({ ...tree, roots: [] }));
  const [line] = await once(child.stdout, "data");
  return { tree, pids: String(line).trim().split(" ").map(Number) };
}

describe.runIf(process.platform === "linux")("a tree", () => {
  test.each([
    ["its group", "setsid sleep 600"],
    ["its group and its environment", "env -i setsid sleep 600"],
    ["its group and its limit", "bash -c 'ulimit -S -m hard; exec setsid sleep 600'"],
    ["its environment and its limit", "env -i bash -c 'ulimit -S -m hard; exec sleep 600'"],
  ])("holds an orphan that has left %s, and not a neighbour's", async (_, escape) => {
    const script = `echo $$ $(${escape} > /dev/null & echo $!); exec sleep 600`;
    const [own, other] = await Promise.all([start(script), start(script)]);
    onTestFinished(() => killTree(other.tree));
    const [, orphan] = own.pids;
    await expect.poll(() => String(execFileSync("cat", [`/proc/${orphan}/comm`]))).toBe("sleep\n");
    expect(new Set(listTree(own.tree))).toEqual(new Set(own.pids));

    pauseTree(own.tree);
    await expect.poll(() => own.pids.map(stateOf)).toEqual(["T", "T"]);
    expect(other.pids.map(stateOf)).not.toContain("T");
    resumeTree(own.tree);
    expect(own.pids.map(stateOf)).not.toContain("T");

    await killTree(own.tree);
    expect([...own.pids, ...other.pids].map(isAlive)).toEqual([false, false, true, true]);
  });

  test("is killed whole while its members fork", async () => {
    const { tree } = await start("echo $$; while :; do (env -i setsid sleep 600 &); done");
    await expect.poll(() => listTree(tree).length).toBeGreaterThan(10);
    await killTree(tree);
    expect(listTree(tree)).toEqual([]);
  });

  test("leaves out the process that it is told to, with its descendants", async () => {
    const { tree, pids } = await start("(sleep 600 & echo $$ $BASHPID; wait) & wait");
    expect(listTree({ ...tree, except: pids[1] })).toEqual([pids[0]]);
  });
});

test("a marked command keeps its arguments, and variables that a shell cannot name", () => {
  const script = "console.log(process.env['spring.profile'], process.argv[1])";
  const command = [process.execPath, "-e", script, "a=b $c"];
  const { argv, env } = markedCommand(command, { "spring.profile": "dev" }, 2 ** 52);
  expect(String(execFileSync(argv[0], argv.slice(1), { env }))).toBe("dev a=b $c\n");
});
