import { brand, hiddenField } from "../brand.ts";
import type { TaskContext } from "../context/context.ts";
import { notFound } from "../errors.ts";
import type { Need } from "../refs/ref.ts";
import type { Timetable } from "../schedule/types.ts";
import type { Schema } from "../schema.ts";
import { didYouMean } from "../suggest.ts";
import type { DagConfig, DefaultArgs, TaskOptions } from "./config.ts";
import type { OperatorSpec } from "./operator.ts";

export interface Dag<S = Schema, Out = unknown> {
  readonly [brand]: { params: S; outputs: Out };
  readonly id: string;
}

export type TaskBody = (inputs: Record<string, unknown>, ctx: TaskContext) => unknown;

export type TaskWork =
  | { readonly kind: "task"; readonly run: TaskBody }
  | { readonly kind: "branch"; readonly run: TaskBody; readonly labels: Set<string> }
  | { readonly kind: "operator"; readonly spec: OperatorSpec }
  /** The head of a mapped group, which is only expanded. */
  | { readonly kind: "group" };

/** Where in the user's file something was declared. Its stack is formatted only when read. */
type Site = { readonly stack?: string };

/** The ids of many parents. Their children share it, so that edges do not multiply. */
export type Join = ReadonlySet<string>;

/** A task with its code. The manifest is the same task as plain data. */
export interface TaskDefinition {
  readonly id: string;
  readonly group: string | null;
  /** The id of the mapped group that it lies in, at any depth. */
  readonly mappedGroup: string | null;
  readonly work: TaskWork;
  /** The inputs or options that every instance shares. */
  readonly inputs: Record<string, unknown>;
  /** The lists behind `each`, by input name. Empty unless the task is mapped. */
  readonly lists: Record<string, unknown>;
  /** The DAG's default args are filled in here. */
  readonly options: TaskOptions;
  readonly needs: readonly Need[];
  /** Each parent or join of parents, with the place that made the edge. */
  readonly upstream: Map<string | Join, Site>;
  readonly gates: { branch: string; label: string }[];
  readonly site: Site;
}

/** A DAG while its build function runs. The object is also the DAG's identity. */
export interface BuildState {
  readonly dagId: string;
  readonly defaultArgs: DefaultArgs;
  readonly tasks: Map<string, TaskDefinition>;
  readonly groups: Set<string>;
  /** Each join is keyed by the ids in it. */
  readonly joins: Map<string, Join>;
  /** The mapped group whose function is running. */
  mappedGroup: string | null;
  isOpen: boolean;
}

export interface DagDefinition {
  readonly config: DagConfig<Schema>;
  readonly timetable: Timetable;
  /** Parents come before their children. */
  readonly tasks: ReadonlyMap<string, TaskDefinition>;
  readonly outputs: unknown;
  readonly site: Site;
}

export const dagField = hiddenField<DagDefinition>("dag");

export function captureSite(): Site {
  const site = {};
  Error.captureStackTrace(site, captureSite);
  return site;
}

/** Makes an error that was found later point at the line that caused it. */
export function blame<E extends Error>(error: E, site: Site): E {
  error.stack = site.stack?.replace(/^.*/, () => `${error.name}: ${error.message}`);
  return error;
}

export function unknownTask(dagId: string, taskId: string, known: Iterable<string>): Error {
  return notFound(
    "task/unknown",
    `DAG "${dagId}" has no task "${taskId}".${didYouMean(taskId, known)}`,
    `List its tasks with: millrace tasks list ${dagId}`,
  );
}
