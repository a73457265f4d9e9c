import type { Project } from "../harness/project.ts";
import type { Context } from "../measurement.ts";
import type { Entry } from "./journal.ts";

/** A DAG or a person that behaves badly beside the workload. Faults strike its tasks too. */
export interface Neighbour {
  readonly name: string;
  /** How often it acts in a run of full size. In a shorter one it acts at least once. */
  readonly times: number;
  /** Whether the workload itself is missing while it acts, and so need not get on. */
  readonly removesWorkload?: boolean;
  files?(sized: Context["sized"]): Record<string, string>;
  /** Throws if a promise to the neighbour itself is broken. `turn` counts from 1. */
  act(scene: Scene, turn: number): Promise<unknown>;
}

export interface Scene {
  readonly context: Context;
  readonly project: Project;
  /** Waits for a line of the journal, from the present on. `what` completes "Gave up waiting for". */
  expectEntry(this: void, what: string, isIt: (entry: Entry) => boolean): Promise<Entry>;
  /** Copies the failed tries out of the store, before they are deleted. */
  saveFailures(this: void): Promise<void>;
}

const IMPORTS = `import * as fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, defineDag, defineSensor, each, MillraceError, sh } from "@millrace/core";
import { escape, nameOf, note } from "../journal.ts";
const range = (length) => Array.from({ length }, (_, index) => index);
const patient = { retries: 20, retryDelay: "0s" };
`;

/** A file with one DAG, which `body` fills. */
export function dagFile(
  id: string,
  body: string,
  { top = "", config = "" } = {},
): Record<string, string> {
  return {
    [`dags/${id}.ts`]: `${IMPORTS}${top}\nexport default defineDag({ id: "${id}", ${config} }, (dag) => {${body}\n});\n`,
  };
}

/** The run's id is the turn, and its tasks can read it. */
export const trigger = ({ project }: Scene, id: string, turn: number): Promise<string> =>
  project.run("dags", "trigger", id, "--run-id", String(turn));
