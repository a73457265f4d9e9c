import { unknownTask } from "@millrace/core/engine";
import { requireDag } from "../runs/lookup.ts";
import { defineView } from "./view.ts";

/** Gives the Markdown of a DAG's latest version, and of its tasks that have any, or of the one named. */
export const viewDocs = defineView(async ({ store }, dagId: string, taskId?: string) => {
  const { manifest, graph } = await store.version((await requireDag(store.db, dagId)).version);
  if (taskId !== undefined && !graph.tasks.has(taskId))
    throw unknownTask(dagId, taskId, graph.tasks.keys());
  return {
    dag_id: dagId,
    doc_md: manifest.doc,
    tasks: manifest.tasks.flatMap(({ id, doc }) =>
      doc !== null && (taskId ?? id) === id ? { task_id: id, doc_md: doc } : [],
    ),
  };
});
