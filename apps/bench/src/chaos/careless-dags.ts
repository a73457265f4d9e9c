import { dagFile, type Neighbour, trigger } from "./neighbour.ts";
import { ESCAPES, JOURNAL } from "./workload.ts";

/** A neighbour that does its harm by being triggered. */
function triggered(
  name: string,
  times: number,
  id: string,
  body: (sized: (full: number, least: number) => number) => string,
  top?: string,
): Neighbour {
  return {
    name,
    times,
    files: (sized) => dagFile(id, body(sized), { top }),
    act: (scene, turn) => trigger(scene, id, turn),
  };
}

const escapes = triggered(
  "processes that escape their group",
  8,
  "escapes",
  () => `
    // The tasks are named as in the workload, so the same checks apply to their lines.
    const extract = dag.task("extract", {}, async (_, ctx) => {
      const name = nameOf(ctx, ctx.runId);
      note("begin", name);
      escape(name, 0);
      await sleep(ctx.tryNumber === 1 ? 60_000 : 100);
    }, { ...patient, timeout: "1s" });
    dag.add("shell", bash, { command: sh\`
      name="escapes $MILLRACE_CTX_DAG_RUN_ID shell -1 $MILLRACE_CTX_TRY_NUMBER $MILLRACE_CTX_DAG_RUN_ID"
      timeout 600 /bin/bash ticker.sh "$name" 3 > /dev/null 2>&1 &
      (env -i setsid nohup /bin/bash ticker.sh "$name" 3 > /dev/null 2>&1 &)
      sleep 0.2
      [ $MILLRACE_CTX_TRY_NUMBER -gt 1 ]\` }, { ...patient, after: [extract] });`,
);

export const CARELESS_DAGS: readonly Neighbour[] = [
  triggered(
    "errors without a remedy",
    6,
    "errors",
    () => `
    const fail = (fields) => () => { throw new MillraceError({ code: "sales/empty", message: "No rows.", retryable: false, ...fields }); };
    dag.task("bare", {}, fail({}), { onFailure: fail({}) });
    dag.task("odd", {}, fail({ code: 7, message: { rows: 0 }, remedy: ["none"], retryable: "no" }));
    dag.task("nul", {}, fail({ message: "a\\0b\\ud800", remedy: null }));
    dag.task("nothing", {}, () => Promise.reject(undefined));`,
  ),
  triggered(
    "wrong pokes",
    6,
    "pokes",
    () => `
    const answers = [() => ({ done: false, pokeAt: Date.now() + 50.5 }), () => ({ done: false, pokeAt: new Date(NaN) }), () => ({ done: false, notBefore: "soon" }), () => "yes"];
    answers.forEach((poke, index) => dag.add("poke" + index, defineSensor({ name: "wrong", poke: async () => poke() }), { pokeEvery: "200ms", giveUpAfter: "1s" }));`,
  ),
  triggered(
    "garbage messages",
    6,
    "garbage",
    () => `
    const done = (value) => JSON.stringify({ kind: "done", value }) + "\\n";
    const messages = ["\\0\\0\\0\\x04junk\\n", "null\\n", done({ kind: "reschedule", delayMs: 0.5 }), done({ kind: "expanded", items: 7 }), '{"kind":"query","id":{},"name":"constructor"}\\n'];
    // The third descriptor is the channel to the runner.
    dag.task("send", { index: each(range(messages.length)) }, ({ index }) => (fs.writeSync(3, messages[index]), sleep(100)), { timeout: "5s" });`,
  ),
  triggered(
    "leaks through globals, packages and built-ins",
    8,
    "leaks",
    () => `
    const leaks = [() => (globalThis.token = "t"), () => (defaults.token = "t"), () => (Number.prototype.toFixed = () => "0"), () => (process.env.TOKEN = "t")];
    dag.task("leak", { index: each(range(leaks.length)) }, ({ index }) => void leaks[index](), patient);`,
    'import { defaults } from "client";',
  ),
  triggered(
    "timers and work that nobody awaits",
    8,
    "leftovers",
    () => `
    const busy = async (ms) => { for (const end = Date.now() + ms; Date.now() < end; ) await fs.promises.stat("."); };
    const leftovers = [
      () => setTimeout(() => (globalThis.token = "t"), 50).unref(),
      () => setInterval(() => { throw new Error("It is late."); }, 80).unref(),
      () => [50, 150].forEach(async (ms) => { await busy(ms); await fs.promises.readFile("no-such-file"); }),
      () => setTimeout(() => process.exit(1), 120).unref(),
    ];
    dag.task("leave", { index: each(range(leftovers.length)) }, ({ index }) => void leftovers[index](), patient);`,
  ),
  triggered(
    "a swarm of sensors",
    3,
    "swarm",
    () => `
    // Their pokes ask for more slots than there are, and they wait for the workload to get on.
    const size = dag.task("size", {}, () => fs.statSync("${JOURNAL}").size, patient);
    const sensor = defineSensor({
      name: "waitForWork",
      poke: async ({ size }) => (await sleep(100), fs.statSync("${JOURNAL}").size > size + 100_000 ? { done: true, value: null } : { done: false }),
    });
    dag.add("wait", sensor, { size, index: each(range(200)), pokeEvery: "1s" }, patient);`,
  ),
  triggered(
    "oversized map results",
    2,
    "oversized",
    (sized) => `
    const parts = dag.task("part", { index: each(range(${sized(280, 40)})) }, () => "x".repeat(4_000_000), patient);
    dag.task("count", { parts }, ({ parts }) => parts.length, patient);`,
  ),
  triggered(
    "log floods",
    2,
    "flood",
    () => `
    const megabyte = ("x".repeat(199) + "\\n").repeat(5000);
    const print = async (text, times) => { for (const _ of range(times)) await new Promise((done) => process.stdout.write(text, done)); };
    dag.chain(
      dag.task("nul", {}, () => print("\\0".repeat(1e6), 80)),
      dag.task("line", {}, (_, ctx) => ctx.log.info("x".repeat(1e8)), { triggerRule: "all_done" }),
      dag.add("pokes", defineSensor({ name: "loud", poke: async () => (await print(megabyte, 30), { done: false }) }), { pokeEvery: "100ms", giveUpAfter: "4s" }, { triggerRule: "all_done" }),
    );`,
  ),
  triggered(
    "chained groups",
    2,
    "groups",
    (sized) => `
    const group = (id) => dag.group(id, (inner) => { for (const index of range(${sized(2500, 500)})) inner.task("t" + index, {}, () => index, patient); });
    dag.chain(group("extract"), group("load"));`,
  ),
  {
    ...escapes,
    async act(scene, turn) {
      // From here on, the tries that faults strike have such a process too.
      scene.project.write(ESCAPES, "");
      await escapes.act(scene, turn);
    },
  },
];
