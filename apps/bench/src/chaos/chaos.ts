import { randomInt } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../harness/database.ts";
import { needProcessFigures } from "../harness/process-tree.ts";
import type { Project } from "../harness/project.ts";
import { median, until } from "../harness/timing.ts";
import type { Context, Figure, Measurement } from "../measurement.ts";
import { type Entry, followJournal } from "./journal.ts";
import type { Fault, Topology } from "./topology.ts";
import { pick } from "./victims.ts";
import { findViolations, longestWaitForRetry } from "./violations.ts";
import {
  DAG_COUNT,
  DOOMED_EVERY,
  JOURNAL,
  LIMITS,
  LINGER,
  POOL,
  workloadFiles,
} from "./workload.ts";

const RUNS = 1000;
const FAULTS = 200;
/** The faults are spread over this share of the runs, so that the last one still finds work. */
const STORMY_SHARE = 0.8;
/** With no new line in the journal for this long, the work has hung. */
const HUNG_MS = 90_000;

type Journal = () => readonly Entry[];

/** Runs the workload on a topology under random faults, and fails if a promise was broken. */
export function chaos(topology: Topology): Measurement {
  const { name, summary } = topology;
  return { name, summary, kind: "named", run: (context) => run(context, topology) };
}

async function run(context: Context, topology: Topology): Promise<Figure[]> {
  needProcessFigures();
  const hours = context.sized(RUNS / DAG_COUNT, 2);
  const runs = hours * DAG_COUNT;
  const { project, faults } = await topology.start(context, workloadFiles(hours));
  await project.run("pools", "set", POOL, String(LIMITS.poolSlots));
  const journal = followJournal(context, project.path(JOURNAL));
  const { struck, resumeMs } = await storm(context, project, faults, journal, runs);

  const query = openStore(context, project);
  const count = async (rows: string): Promise<number> =>
    (await query(`select count(*) as n from ${rows}`))[0]?.n ?? 0;
  await whileMoving("every run to end", journal, async () => {
    // In this order, since each kind of work gives rise only to those after it.
    return (
      (await count("run where type = 'scheduled' and state in ('success', 'failed')")) >= runs &&
      (await count("asset_delivery where run is null")) === 0 &&
      (await count("run where state in ('queued', 'running')")) === 0 &&
      (await count("callback")) === 0
    );
  });

  const broken = Object.entries(findViolations(journal(), hours)).flatMap(([promise, places]) =>
    places.length > 0 ? `${places.length} × ${promise}, such as ${places[0]}` : [],
  );
  const failed = await count("run where state = 'failed'");
  const doomed = DAG_COUNT * Math.ceil(hours / DOOMED_EVERY);
  if (failed !== doomed) broken.push(`${failed} runs failed, where ${doomed} were meant to`);
  if (broken.length > 0) throw new Error(broken.join("; "));

  const noted = (event: string): number => journal().filter((one) => one.event === event).length;
  return [
    { label: "scheduled runs, with no promise broken", value: runs, unit: "runs" },
    { label: "tries begun", value: noted("begin"), unit: "tries" },
    { label: "tries cut short", value: noted("begin") - noted("end"), unit: "tries" },
    {
      label: "lost try to its retry, worst",
      value: longestWaitForRetry(journal()),
      unit: "ms",
      target: { atMost: 30_000 },
    },
    ...faults.map(({ name }) => ({
      label: name,
      value: struck.filter((one) => one === name).length,
      unit: "times",
    })),
    ...(resumeMs.length === 0
      ? []
      : [
          { label: "restart to resumed work, median", value: median(resumeMs), unit: "ms" },
          {
            label: "restart to resumed work, worst",
            value: Math.max(...resumeMs),
            unit: "ms",
            target: { atMost: 5000 },
          },
        ]),
  ];
}

async function storm(
  { sized, say }: Context,
  project: Project,
  faults: readonly Fault[],
  journal: Journal,
  runs: number,
): Promise<{ struck: string[]; resumeMs: number[] }> {
  const total = sized(FAULTS);
  const lots = faults.flatMap((fault) => Array<Fault>(fault.weight).fill(fault));
  const loads = new Set<string>();
  let seen = 0;
  const progress = (): number => {
    const fresh = journal().slice(seen);
    seen += fresh.length;
    for (const { event, taskId, dagId, hour } of fresh)
      if (event === "end" && taskId === "load") loads.add(`${dagId} ${hour}`);
    return loads.size;
  };

  const struck: string[] = [];
  const resumeMs: number[] = [];
  while (struck.length < total) {
    const due = Math.ceil(((struck.length + 1) / total) * runs * STORMY_SHARE);
    await whileMoving(`${due} runs`, journal, () => progress() >= due);
    await sleep(randomInt(40));
    if (progress() === runs) throw new Error(`The work ran out after ${struck.length} faults.`);
    const fault = pick(lots) as Fault;
    if (!(await fault.strike(await nextBusyProcess(project, journal)))) continue;
    if (struck.push(fault.name) % 20 === 0) say(`${struck.length} faults, ${progress()} runs`);
    if (fault.haltsWork) resumeMs.push(await timeToResume(journal));
  }
  return { struck, resumeMs };
}

/** Most task processes are idle at any one moment, and killing one of those would prove little. */
async function nextBusyProcess(project: Project, journal: Journal): Promise<number> {
  writeFileSync(project.path(LINGER), "");
  const from = journal().length;
  const lingers = ({ event, taskId }: Entry): boolean => event === "begin" && taskId !== "shell";
  const find = (): Entry | undefined => journal().slice(from).findLast(lingers);
  const { pid } = await until("a try to begin", find, { limitMs: HUNG_MS, everyMs: 5 });
  rmSync(project.path(LINGER));
  return pid;
}

/** A task that the dead runner had just handed out can still begin, for a moment. */
const AFTERGLOW_MS = 150;

async function timeToResume(journal: Journal): Promise<number> {
  const [since, from] = [Date.now(), journal().length];
  const isResumed = ({ event, time }: Entry): boolean =>
    event === "begin" && time > since + AFTERGLOW_MS;
  const find = (): Entry | undefined => journal().slice(from).find(isResumed);
  return (await until("work to resume", find, { limitMs: HUNG_MS })).time - since;
}

/** Waits for as long as the tasks keep writing. */
async function whileMoving(
  what: string,
  journal: Journal,
  isDone: () => boolean | Promise<boolean>,
): Promise<void> {
  while (!(await isDone())) {
    const { length } = journal();
    await until(what, () => journal().length > length || isDone(), { limitMs: HUNG_MS });
    await sleep(20);
  }
}
