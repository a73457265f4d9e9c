import { refusal } from "../errors.ts";
import type { Ref } from "../refs/ref.ts";
import { needsOf } from "../refs/resolve.ts";
import { parseTimetable } from "../schedule/timetable.ts";
import type { Output, Schema } from "../schema.ts";
import type { DagBuilder } from "./builder-types.ts";
import { createBuilder } from "./builder.ts";
import {
  checkDagConfig,
  checkFunction,
  checkId,
  checkObject,
  refuseAsyncBuild,
} from "./check-settings.ts";
import { checkWhenBusy } from "./check-when-busy.ts";
import type { DagConfig } from "./config.ts";
import { captureSite, type Dag, dagField, type BuildState } from "./definition.ts";
import { refuseItemHandles } from "./mapped-group.ts";
import { orderTasks } from "./order.ts";

/** Handles that `build` returns can be read in tests. */
export type Outputs = void | Ref<unknown> | Record<string, Ref<unknown>>;

/**
 * Declares a pipeline. Export it from a file in `dags/`. The file is loaded often, so `build` does
 * no I/O and always makes the same graph.
 *
 * @example
 * export default defineDag({ id: "hello", schedule: "@daily" }, (dag) => {
 *   const name = dag.task("name", {}, () => "world");
 *   dag.task("greet", { name }, ({ name }, ctx) => ctx.log.info(`Hello, ${name}`));
 * });
 */
export function defineDag<
  S extends Schema = Schema<Record<string, unknown>>,
  Out extends Outputs = void,
>(config: DagConfig<S>, build: (dag: DagBuilder<Output<S>>) => Out): Dag<S, Out> {
  checkObject(config, "The first argument of defineDag");
  checkId(config.id, "The DAG's id");
  checkDagConfig(config, `DAG "${config.id}"`);
  if (config.onDeadline && config.deadline === undefined) {
    throw refusal(
      "dag/invalid-setting",
      `DAG "${config.id}" has \`onDeadline\` but no \`deadline\`, so it would never be called.`,
      'Add one, such as deadline: "2h".',
    );
  }
  checkFunction(build, "The second argument of defineDag");
  const timetable = parseTimetable(config);
  checkWhenBusy(config, timetable);

  const buildState: BuildState = {
    dagId: config.id,
    defaultArgs: config.defaultArgs ?? {},
    tasks: new Map(),
    groups: new Set(),
    joins: new Map(),
    mappedGroup: null,
    isOpen: true,
  };
  const outputs: unknown = build(createBuilder(buildState) as DagBuilder<Output<S>>);
  buildState.isOpen = false;
  refuseAsyncBuild(outputs, `DAG "${config.id}"`);

  refuseItemHandles(buildState, null, needsOf(outputs), `What DAG "${config.id}" returns`);

  const tasks = orderTasks(config.id, buildState.tasks);
  return dagField.attach(
    { id: config.id },
    { config, timetable, tasks, outputs, site: captureSite() },
  );
}
