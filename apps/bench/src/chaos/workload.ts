// DAGs whose tasks write all that they do to one journal, a line at a time.
export const JOURNAL = "journal.txt";
/** A try that begins while this file exists lasts long enough to be struck. */
export const LINGER = "linger";
const HOUR_MS = 3_600_000;
const FIRST_HOUR = Date.parse("2024-01-01T00:00Z") / HOUR_MS;
export const DAG_COUNT = 10;
export const ITEMS = 3;
/** In each run whose hour this divides, a last task fails for good. */
export const DOOMED_EVERY = 10;
export const LIMITS = { poolSlots: 3, concurrency: 2, maxActiveTasks: 2, maxActiveRuns: 2 };
export const POOL = "narrow";

/**
 * A line is: event, DAG, hour, task, map index, try, run id, time, task process. A try notes "begin", a "tick"
 * every so often and "end", so even one that is killed shows until when it lived. None ever
 * yields, some are slow, and one that outlives its parent process goes on for longer than a restart.
 */
export function workloadFiles(hours: number): Record<string, string> {
  const date = (hour: number): string => new Date((FIRST_HOUR + hour) * HOUR_MS).toISOString();
  return {
    [JOURNAL]: "",
    "dags/chaos.ts": `import { appendFileSync, existsSync } from "node:fs";
import { asset, bash, defineDag, each, refusal, sh } from "@millrace/core";

const hourOf = (date) => date.getTime() / ${HOUR_MS} - ${FIRST_HOUR};
const nameOf = (ctx, hour = hourOf(ctx.dataIntervalStart)) => [ctx.dagId, hour, ctx.taskId || "run", ctx.mapIndex, ctx.tryNumber, ctx.runId].join(" ");
const note = (event, name) => appendFileSync("${JOURNAL}", [event, name, Date.now(), process.pid].join(" ") + "\\n");
const ticksOf = (hour, slowHour, tryNumber) => (hour % 20 === slowHour && tryNumber === 1 ? 40 : 1);
const runner = process.ppid;

function work(ctx, ticks = 1) {
  if (existsSync("${LINGER}")) ticks = Math.max(ticks, 12);
  note("begin", nameOf(ctx));
  for (let tick = 0; tick < (process.ppid === runner ? ticks : 400); tick++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    note("tick", nameOf(ctx));
  }
  note("end", nameOf(ctx));
}

const defaultArgs = { retries: 100, retryDelay: "0s" };
const alert = (_, ctx) => note("alert", nameOf(ctx));

export default Array.from({ length: ${DAG_COUNT} }, (_, index) => {
  const table = asset("chaos://" + index);
  const producer = defineDag(
    {
      id: "load_" + index, schedule: "@hourly", catchup: true, startDate: "${date(0)}", endDate: "${date(hours - 1)}",
      maxActiveRuns: ${LIMITS.maxActiveRuns}, maxActiveTasks: ${LIMITS.maxActiveTasks}, pausedOnCreation: false, defaultArgs, onFailure: alert,
    },
    (dag) => {
      const list = dag.task("extract", {}, (_, ctx) => {
        const hour = hourOf(ctx.dataIntervalStart);
        work(ctx, ticksOf(hour, index, ctx.tryNumber));
        return Array(${ITEMS}).fill(hour);
      });
      const parts = dag.task("transform", { hour: each(list) }, ({ hour }, ctx) => {
        work(ctx);
        return hour + ":" + ctx.mapIndex;
      }, { pool: "${POOL}", concurrency: ${LIMITS.concurrency} });
      const hour = list.pipe(([first]) => first);
      const shell = dag.add("shell", bash, {
        command: sh\`note() { echo "$1 $MILLRACE_CTX_DAG_ID $HOUR shell -1 $MILLRACE_CTX_TRY_NUMBER $MILLRACE_CTX_DAG_RUN_ID $(date +%s%3N) $PPID" >> ${JOURNAL}; }
          note begin
          ticks=$(( HOUR % 20 == SLOW && MILLRACE_CTX_TRY_NUMBER == 1 ? 10 : 0 ))
          for (( tick = 0; tick < ticks; tick++ )); do sleep 0.1; note tick; kill -0 $PPID || ticks=100; done
          note end\`,
        env: { HOUR: hour.pipe(String), SLOW: String(index + 10) },
      });
      const load = dag.task("load", { parts }, ({ parts }, ctx) => {
        const expected = Array.from({ length: ${ITEMS} }, (_, item) => hourOf(ctx.dataIntervalStart) + ":" + item);
        if (parts.join() !== expected.join()) note("wrong-input", nameOf(ctx));
        work(ctx);
      }, { after: [shell], outlets: [table] });
      dag.task("check", {}, (_, ctx) => {
        work(ctx, 0);
        if (hourOf(ctx.dataIntervalStart) % ${DOOMED_EVERY} === 0) throw refusal("chaos/doomed", "It fails on purpose.", "None.");
      }, { after: [load], onFailure: alert });
    },
  );
  const consumer = defineDag({ id: "read_" + index, schedule: [table], pausedOnCreation: false, defaultArgs }, (dag) => {
    dag.task("read", {}, (_, ctx) => {
      work(ctx, 0);
      for (let hour = hourOf(ctx.dataIntervalStart); hour < hourOf(ctx.dataIntervalEnd); hour++) note("read", nameOf(ctx, hour));
    });
  });
  return [producer, consumer];
});
`,
  };
}
