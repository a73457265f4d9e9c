import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dagField, decodeValue, runAttempt } from "../src/engine.ts";
import {
  defineDag,
  defineSensor,
  each,
  triggerDag,
  variable,
  waitForFile,
  waitForTask,
  waitUntil,
} from "../src/index.ts";
import { host, request } from "./attempt.ts";
import { fail, run, states, succeed } from "./run.ts";
import { temporaryFolder } from "./temporary-folder.ts";

/** Records the minute of each poke, counted from the first. */
function sensorOf(answer) {
  const minutes = [];
  let first;
  const sensor = defineSensor({
    name: "probe",
    async poke(options, ctx) {
      const now = ctx.now();
      minutes.push(Math.round((now - (first ??= now)) / 60_000));
      return answer(minutes.length, options);
    },
  });
  return { sensor, minutes };
}
const notYet = () => ({ done: false });

test("pokes are one try, and the sensor sees only its own options", async () => {
  const { sensor, minutes } = sensorOf((count, value) =>
    count < 3 ? notYet() : { done: true, value },
  );
  const result = await run((dag) =>
    dag.add("t", sensor, { key: "k", pokeEvery: variable("v").or("10m") }),
  );
  expect(result.outputs).toEqual({ key: "k" });
  expect(minutes).toEqual([0, 10, 20]);
  expect(result.task("t").tries).toBe(1);
});

test("a sensor pokes a last time when `giveUpAfter` ends, and giving up is not retried", async () => {
  const { sensor, minutes } = sensorOf(notYet);
  const result = await run((dag) =>
    dag.add("t", sensor, { pokeEvery: "40m", giveUpAfter: "1h" }, { retries: 2 }),
  );
  expect(minutes).toEqual([0, 40, 60]);
  expect(result.task("t")).toMatchObject({
    tries: 1,
    error: { message: "The sensor probe gave up after 1h." },
  });
});

test("a week of pokes is cut short under runDag", async () => {
  const { sensor, minutes } = sensorOf(notYet);
  const result = await run((dag) => dag.add("t", sensor, { pokeEvery: "1s" }));
  expect(result.task("t").error.message).toContain("gave up after 7d");
  expect(minutes.length).toBeLessThan(2000);
});

test("a retry does not renew the patience", async () => {
  const { sensor, minutes } = sensorOf((count) => (count === 2 ? fail() : notYet()));
  await run((dag) => dag.add("t", sensor, { pokeEvery: "40m", giveUpAfter: "1h" }, { retries: 1 }));
  expect(minutes).toEqual([0, 40, 45, 60]);
});

test("giving up can skip", async () => {
  const result = await run((dag) =>
    dag.chain(
      dag.add("t", sensorOf(notYet).sensor, { giveUpAfter: "0s", onGiveUp: "skip" }),
      dag.task("next", {}, succeed),
    ),
  );
  expect(states(result, "t", "next")).toEqual(["skipped", "skipped"]);
});

test.each([true, undefined, {}, { done: false, pokeAt: new Date(Number.NaN) }])(
  "a poke that answers %j fails",
  async (answer) => {
    const result = await run((dag) => dag.add("t", sensorOf(() => answer).sensor, {}));
    expect(result.task("t").error.code).toBe("sensor/invalid-poke");
  },
);

test("a sensor option from a handle is checked when it is known", async () => {
  const result = await run((dag) =>
    dag.add("t", sensorOf(notYet).sensor, { onGiveUp: variable("v").or("Skip") }),
  );
  expect(result.task("t").error.message).toContain('Did you mean "skip"?');
});

test("waitForFile lets the task that writes the files run", async () => {
  const folder = temporaryFolder();
  const paths = ["a", "b"].map((name) => join(folder, name));
  const result = await run((dag) => {
    const write = (_, ctx) =>
      ctx.tryNumber === 1 ? fail() : paths.forEach((path) => writeFileSync(path, ""));
    dag.task("write", {}, write, { retries: 1 });
    dag.add("below_a_file", waitForFile, { path: join(import.meta.filename, "x") });
    return dag.add("wait", waitForFile, { path: each(paths) });
  });
  expect(result.outputs).toEqual(paths);
  expect(result.task("below_a_file").error.message).toContain("ENOTDIR");
});

describe("waitUntil", () => {
  const waiting = (options) =>
    run(
      (dag) =>
        dag.task("then", { due: dag.add("t", waitUntil, options) }, ({ due }, ctx) => [
          due,
          ctx.now() >= due,
        ]),
      { dataIntervalStart: "2024-03-04" },
      { schedule: "@daily", timezone: "Asia/Seoul" },
    );
  const tomorrow = new Date(Date.now() + 86_400_000);

  test.each([
    [{ plus: "2h" }, new Date("2024-03-05T02:00+09:00")],
    [{ time: "2024-03-04 06:00" }, new Date("2024-03-04T06:00+09:00")],
    [{ time: tomorrow }, tomorrow],
  ])("waits for its time: %#", async (options, due) => {
    expect((await waiting(options)).outputs).toEqual([due, true]);
  });

  test.each([
    ["04/03/2024", "time/invalid-date"],
    [new Date(Number.NaN), "sensor/invalid-time"],
  ])("refuses %s", async (time, code) => {
    expect((await waiting({ time })).task("t").error.code).toBe(code);
  });
});

const poking = (sensor, options, queries) => {
  const dag = dagField.read(defineDag({ id: "d" }, (dag) => dag.add("t", sensor, options)));
  return (changes = {}) => runAttempt(dag, request(changes), host(queries));
};

test.each([
  ["waiting", "reschedule"],
  ["success", "success"],
  ["skipped", "skipped"],
  ["failed", "failed"],
])("waitForTask turns %s into %s", async (state, kind) => {
  const asked = [];
  const dagProgress = async (question) => (asked.push(question), { state, spans: [] });
  expect((await poking(waitForTask, { dagId: "o", taskId: "x" }, { dagProgress })()).kind).toBe(
    kind,
  );
  expect(asked).toEqual([
    { dagId: "o", taskId: "x", during: { start: 0, end: request().run.intervalEnd } },
  ]);
});

describe("triggerDag", () => {
  function triggering(options) {
    const runs = new Map();
    const poke = poking(
      triggerDag,
      { dagId: "o", ...options },
      {
        dagState: async ({ runId }) => runs.get(runId)?.state,
        triggerDag: async ({ runId, params }) => void runs.set(runId, { params, state: "running" }),
      },
    );
    return { runs, poke, end: (state) => ([...runs.values()].at(-1).state = state) };
  }

  test("starts one run across retries, and another after a clear or for another item", async () => {
    const { runs, poke } = triggering({ params: { n: 1 } });
    const { runId } = decodeValue((await poke()).result);
    expect(decodeValue((await poke({ tryNumber: 2 })).result)).toEqual({ runId });
    expect([...runs]).toMatchObject([[runId, { params: { n: 1 } }]]);
    await poke({ tryNumber: 3, clearCount: 1 });
    await poke({ mapIndex: 0 });
    expect(runs.size).toBe(3);
  });

  test("waits, fails with its run, and starts another on the retry", async () => {
    const { runs, poke, end } = triggering({ wait: true });
    expect([(await poke()).kind, (await poke()).kind, runs.size]).toEqual([
      "reschedule",
      "reschedule",
      1,
    ]);
    end("failed");
    expect((await poke()).error).toMatchObject({ code: "task/other-dag-failed", retryable: true });
    expect([(await poke({ tryNumber: 2 })).kind, runs.size]).toEqual(["reschedule", 2]);
    end("success");
    expect((await poke({ tryNumber: 2 })).kind).toBe("success");
  });

  test("does not wait for its own DAG", async () => {
    const { runs, poke } = triggering({ dagId: "d", wait: true });
    expect((await poke()).error.code).toBe("task/waits-for-itself");
    expect(runs.size).toBe(0);
  });

  test("asks for a stub under runDag", async () => {
    const result = await run((dag) => dag.add("t", triggerDag, { dagId: "o" }));
    expect(result.task("t").error.remedy).toContain("stubs");
  });
});
