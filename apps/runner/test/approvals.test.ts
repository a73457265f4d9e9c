import { approval, each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { answerApproval } from "../src/actions/approvals.ts";
import { UNPAGED } from "../src/paging.ts";
import { viewApprovals } from "../src/views/approvals.ts";
import { viewState } from "../src/views/state.ts";
import { viewWhy } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, runNameOf, tester } from "./world.ts";

async function asking(database, options = {}) {
  const world = await createWorld(database);
  const got = [];
  await world.load(
    dagOf({ maxActiveRuns: 2 }, (dag) => {
      const ask = approval(z.object({ limit: z.number() }));
      const asked = dag.add("ask", ask, { question: "How many?", giveUpAfter: "1h", ...options });
      dag.task("use", { asked }, ({ asked }) => void got.push(asked));
    }),
  );
  const run = await world.trigger();
  const idleMs = await world.settle();
  const answer = (given = {}, name = {}, username = "ada") =>
    answerApproval(
      world.runner,
      { username, via: "ui" },
      { dagId: "d", runOrDate: undefined, taskId: "ask", ...name },
      { isApproved: true, answer: { limit: 5 }, ...given },
    );
  const open = async () => (await viewApprovals(world.runner, undefined, UNPAGED)).items;
  return { world, run, got, idleMs, answer, open };
}

const code = (promise) =>
  promise.then(
    () => "accepted",
    (error) => error.code ?? error,
  );

describe.each(databases)("on $name", (database) => {
  test("it waits with no slot and no poke, and takes one checked answer", async () => {
    const { world, run, got, idleMs, answer, open } = await asking(database);
    expect([idleMs, world.running, world.started.length]).toEqual([3_600_000, [], 1]);
    expect((await viewWhy(world.runner, { dagId: "d" })).kind).toBe("approval");
    expect(await code(answer({ answer: { limit: "5" } }))).toBe("approval/invalid-answer");
    expect(await code(answer({}, { taskId: "use" }))).toBe("approval/not-asked");

    const clicks = [answer({ comment: "Fine" }), answer({ comment: "Fine" })];
    expect((await Promise.all(clicks.map(code))).map(String).toSorted()).toEqual([
      "accepted",
      "approval/answered",
    ]);
    expect(await open()).toEqual([]);
    // The answer outlives the scheduler that began to act on it.
    await world.step();
    await world.crash();
    await world.settle();
    expect(got).toEqual([
      { answer: { limit: 5 }, by: "ada", at: new Date(world.now()), comment: "Fine" },
    ]);
    expect(await world.tries(run, "ask")).toEqual(["success"]);
    expect(await world.store.db.selectFrom("audit").selectAll().execute()).toMatchObject([
      { actor: "ada", via: "ui", action: "approvals approve", detail: `ask ${run.run_id}` },
    ]);
  });

  test("a late answer is refused, even before a scheduler has noticed", async () => {
    const { world, run, answer, open } = await asking(database);
    world.pass("1h");
    expect([await code(answer()), await open()]).toEqual(["approval/too-late", []]);
    await world.settle();
    expect(await world.states(run)).toEqual({ ask: "failed", use: "upstream_failed" });
  });

  test("a cancel closes the question, and a clear asks afresh", async () => {
    const { world, run, answer, open } = await asking(database, { approvers: ["ada"] });
    const [{ approval_id: approvalId }] = await open();
    await world.cancel(run);
    expect([await code(answer()), await open()]).toEqual(["approval/closed", []]);

    await world.clear(run);
    await world.settle();
    expect(await code(answer({ approvalId }))).toBe("approval/asked-again");
    expect(await code(answer({}, {}, "bob"))).toBe("approval/not-an-approver");
    await answer({ isApproved: false, answer: undefined, comment: "Too many" });
    await world.settle();
    expect(await world.log(run, "ask", 2)).toContain("Rejected by ada: Too many");

    await world.clear(run);
    await world.settle();
    expect(await open()).toMatchObject([{ status: "open" }]);
  });

  test("each run and each item is answered by itself", async () => {
    const { world, run, answer, open } = await asking(database, { question: each(["A?", "B?"]) });
    await world.trigger();
    await world.settle();
    expect(await code(answer({}, { mapIndex: 1 }))).toBe("approval/ambiguous");
    await answer({}, { mapIndex: 1, runOrDate: run.run_id });
    await world.settle();
    expect((await open()).map(({ question }) => question)).toEqual(["A?", "A?", "B?"]);
  });

  test("in a mapped group, an approved item goes on and sets its own key", async () => {
    const world = await createWorld(database);
    const perItem = (group, { city }) => {
      const asked = group.add("ask", approval(), { question: city, onReject: "skip" });
      group.task("note", { city, asked }, ({ city, asked }, ctx) => ctx.state.set(city, asked.by));
    };
    await world.load(
      dagOf({}, (dag) => dag.mapGroup("g", { city: each(["Oslo", "Lima"]) }, perItem)),
    );
    const run = await world.trigger();
    await world.settle();
    for (const mapIndex of [0, 1]) {
      const name = { ...runNameOf(run), taskId: "g.ask", mapIndex };
      await answerApproval(world.runner, tester, name, { isApproved: mapIndex === 1 });
      await world.settle();
    }
    expect((await viewState(world.runner, "d", UNPAGED)).items).toMatchObject([
      { key: "Lima", value: "test" },
    ]);
  });
});
