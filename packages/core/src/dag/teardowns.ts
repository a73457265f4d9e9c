import { refusal } from "../errors.ts";
import { createGraph } from "../plan/graph.ts";
import type { DagManifest, TaskManifest } from "../plan/manifest.ts";
import { blame, type TaskDefinition } from "./definition.ts";

/** A teardown runs whatever happened, so the default args that could hold it back do not apply. */
export const TEARDOWN_RULES = {
  triggerRule: "all_done_setup_success",
  dependsOnPast: null,
  latestOnly: false,
} as const satisfies Partial<TaskManifest>;

/** Refuses the teardowns that would run too early, or fail just when they are needed. */
export function checkTeardowns(
  manifest: Pick<DagManifest, "tasks" | "joins">,
  tasks: ReadonlyMap<string, TaskDefinition>,
): void {
  const teardowns = [...tasks.values()].filter(({ options }) => options.role === "teardown");
  if (teardowns.length === 0) return;
  const graph = createGraph(manifest);
  const isWork = (taskId: string): boolean => graph.tasks.get(taskId)?.role === null;

  for (const { id, needs, site } of teardowns) {
    const refuse = (problem: string, remedy: string): never => {
      throw blame(refusal("dag/invalid-teardown", `Teardown "${id}" ${problem}.`, remedy), site);
    };
    for (const need of needs) {
      if (!("taskId" in need) || need.optional || !isWork(need.taskId)) continue;
      refuse(
        `reads "${need.taskId}", so it would fail whenever that task does`,
        `Read it through \`.or\`, or put it in \`after\`. If it makes what is torn down, give it role: "setup".`,
      );
    }
    const parents = graph.parents([id]);
    if (parents.some((taskId) => graph.tasks.get(taskId)?.role !== "setup")) continue;
    const later = graph.descendants([id]);
    const user = [...graph.descendants(parents)].find((one) => isWork(one) && !later.has(one));
    if (user === undefined) continue;
    refuse(
      `waits only for its setup, so it could run before "${user}"`,
      "List the tasks that need the setup in the teardown's `after`.",
    );
  }
}
