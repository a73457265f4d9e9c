import { dsZoneOf, urisOf } from "@millrace/core/engine";
import { listAssetLinks } from "../store/queries/assets.ts";
import { findDag } from "../store/queries/dags.ts";
import type { DagRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";

/** The zone of a DAG's `ds` where no update says. If it names none, that of its nearest producer holds. */
export async function usualZoneOf(reader: Reader, dag: DagRow): Promise<string> {
  // A map's loop reaches what is added during it, and meets each DAG of a cycle once.
  const upstream = new Map([[dag.dag_id, dag]]);
  for (const { version } of upstream.values()) {
    const { timetable } = (await reader.version(version)).manifest;
    if (!timetable.followsInputs || timetable.schedule.kind !== "assets")
      return dsZoneOf(timetable);
    for (const uri of urisOf(timetable.schedule.condition))
      for (const { role, dag_id } of await listAssetLinks(reader.db, uri)) {
        const producer =
          role === "producer" && !upstream.has(dag_id) && (await findDag(reader.db, dag_id));
        if (producer) upstream.set(dag_id, producer);
      }
  }
  return "UTC";
}
