import { counted } from "@millrace/core";
import type { Runner } from "../runner.ts";
import { clearTasks } from "../runs/clear-tasks.ts";
import { type ClearSelection, resolveClear } from "../runs/resolve-clear.ts";
import { clearedFields, type ClearedView } from "../views/clear.ts";
import { type Actor, audited } from "./audited.ts";

/** Has tasks run again, and lists them in the states that they had. */
export function clear(
  runner: Runner,
  actor: Actor,
  selection: ClearSelection,
): Promise<ClearedView[]> {
  return audited(runner, actor, async (tx, audit) => {
    const clears = await resolveClear(tx, selection);
    const tasks: ClearedView[] = [];
    for (const [run, request] of clears)
      for (const task of await clearTasks(tx, run.id, request))
        tasks.push(clearedFields(run, task));
    const runs = clears.length === 1 ? clears[0]?.[0].run_id : counted(clears.length, "run");
    const detail = [runs, selection.taskPattern ?? selection.taskIds ?? []].flat().join(" ");
    audit({ action: "tasks clear", target: selection.runs.dagId, detail });
    return tasks;
  });
}
