import type { Version } from "../store/queries/versions.ts";
import type { Db } from "../store/schema/tables.ts";
import { readViews } from "../runs/advance-run.ts";
import type { Reason } from "./reasons.ts";

/** Where branches name the tasks that they skip, this finds the one that named this task. */
export async function skippedByBranch(
  db: Db,
  { graph, manifest }: Version,
  { run, task_id }: { run: number; task_id: string },
  subject: string,
): Promise<Reason | undefined> {
  if (manifest.behaviours.branchChoice !== "tasksToSkip") return undefined;
  const above = [...graph.ancestors([task_id])];
  const branches = above.filter((taskId) => graph.tasks.get(taskId)?.kind === "branch");
  for (const [branch, { chosen }] of branches.length > 0 ? await readViews(db, run, branches) : [])
    if (chosen?.includes(task_id))
      return {
        kind: "branch",
        text: `${subject} was skipped, since "${branch}" chose to skip it.`,
      };
  return undefined;
}
