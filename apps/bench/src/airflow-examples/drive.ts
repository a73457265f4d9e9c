import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../measurement.ts";

/** How one run ended. Tasks are named `id` or `id[index]`, and XComs `task key`. */
export interface Answer {
  readonly state: string;
  readonly tasks: Readonly<Record<string, string>>;
  readonly xcoms: Readonly<Record<string, unknown>>;
}

/** Airflow or Millrace, with the examples loaded. */
export interface Engine {
  trigger(dagId: string, logicalDate: string, conf: object): Promise<void>;
  states(dagId: string): Promise<Omit<Answer, "xcoms">>;
  xcoms(dagId: string): Promise<Answer["xcoms"]>;
  /** Deletes the run, and returns true, if a race in the engine itself has failed one of its tasks. */
  discardIfSpoilt?(dagId: string): Promise<boolean>;
  /** Gives the first option to each open question of the run. */
  answerQuestions(dagId: string): Promise<void>;
}

export const RUN_ID = "compared";
/** This question takes its default after a second. */
export const ANSWERS_ITSELF = "wait_for_default_option";
/** A Wednesday, since one example sleeps for an hour at weekends. */
const LOGICAL_DATE = "2026-06-03T00:00:00Z";
/** Another example triggers this DAG for the same logical date, and a date has only one run. */
const OWN_DATES: Record<string, string> = { child_dag: "2026-06-02T00:00:00Z" };
const CONFS: Record<string, object> = {
  example_params_ui_tutorial: { required_field: "given at length" },
};
/** These read what other examples have done, or wait for them. */
const LATER = /consume|^read_asset_event|^asset2_producer$|^example_external_task(_marker_child)?$/;
/** This sensor waits for an hour, so its run is compared while it waits. */
const LONG_WAITS: Record<string, string> = {
  example_sensors: "timeout_after_second_date_in_the_future_async",
};
/** So many looks in a row must find nothing else going on. */
const QUIET_LOOKS = 5;
const AT_REST = /^(none|success|failed|skipped|upstream_failed|removed)$/;
const RUNS_AT_ONCE = 4;
const MAX_TURNS = 5;

/** Millrace has one state for all that waits with no slot, and calls "pending" what has none in Airflow. */
export function commonState(state: string | null): string {
  if (state === null || state === "pending") return "none";
  return /^(deferred|awaiting_input|up_for_reschedule)$/.test(state) ? "waiting" : state;
}

export interface Instance {
  readonly task_id: string;
  readonly map_index: number;
}

export function instanceName({ task_id, map_index }: Instance): string {
  return map_index < 0 ? task_id : `${task_id}[${map_index}]`;
}

/** Runs each DAG once. One that has not ended within `limitMs` is given as it stands. */
export async function runAll(
  { say }: Context,
  engine: Engine,
  dagIds: readonly string[],
  { everyMs, limitMs }: { everyMs: number; limitMs: number },
  onAnswer: (dagId: string, answer: Answer) => void,
): Promise<void> {
  async function run(dagId: string): Promise<Omit<Answer, "xcoms">> {
    try {
      await engine.trigger(dagId, OWN_DATES[dagId] ?? LOGICAL_DATE, CONFS[dagId] ?? {});
    } catch (error) {
      say(`${dagId}: ${(error as Error).message}`);
      return { state: "not triggered", tasks: {} };
    }
    let quietLooks = 0;
    for (const began = Date.now(); ; await sleep(everyMs)) {
      const answer = await engine.states(dagId);
      const isQuiet = Object.entries(answer.tasks).every(([name, state]) =>
        name === LONG_WAITS[dagId] ? state === "waiting" : AT_REST.test(state),
      );
      quietLooks = isQuiet && dagId in LONG_WAITS ? quietLooks + 1 : 0;
      if (/^(success|failed)$/.test(answer.state) || quietLooks === QUIET_LOOKS) return answer;
      if (Date.now() - began > limitMs) return { ...answer, state: "unfinished" };
      if (dagId.includes("hitl")) await engine.answerQuestions(dagId);
    }
  }

  async function runUnspoilt(dagId: string): Promise<Answer> {
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const answer = { ...(await run(dagId)), xcoms: await engine.xcoms(dagId) };
      if (!(await engine.discardIfSpoilt?.(dagId))) return answer;
      say(`${dagId} lost a task to a race, and runs again`);
    }
    throw new Error(`${dagId} was spoilt ${MAX_TURNS} times. Try again on a quieter machine.`);
  }

  for (const isLater of [false, true]) {
    const left = dagIds.filter((dagId) => LATER.test(dagId) === isLater).sort();
    const work = async (): Promise<void> => {
      for (let dagId = left.shift(); dagId; dagId = left.shift())
        onAnswer(dagId, await runUnspoilt(dagId));
    };
    await Promise.all(Array.from({ length: RUNS_AT_ONCE }, work));
  }
}
