import { decodeValue, type Json, toDisplay } from "@millrace/core/engine";
import { hasMaskedResult, readItemInput } from "../store/queries/group-items.ts";
import { type InstanceRow, WHOLE_TASK } from "../store/queries/instances.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";

const HIDDEN = "Hidden, since its list held a secret.";

/**
 * Makes a reader of what `each` gave the items of one run. It gives null for a whole task, and for an
 * input whose encoding is longer than `maxLength`.
 */
export function itemInputReader(reader: Reader, run: RunRow, maxLength = Infinity) {
  const secretLists = new Map<string, Promise<boolean>>();
  return async ({ task_id, map_index }: InstanceRow): Promise<Json> => {
    if (map_index === WHOLE_TASK) return null;
    const { graph } = await reader.version(run.version);
    const mapId = graph.tasks.get(task_id)?.mappedGroup ?? task_id;
    // A secret that a task masked by itself is known to no view, so it could not be found in an input.
    if (!secretLists.has(mapId))
      secretLists.set(mapId, hasMaskedResult(reader.db, run.id, graph.parents([mapId])));
    if (await secretLists.get(mapId)) return HIDDEN;
    const encoded = await readItemInput(reader.db, run.id, mapId, map_index);
    return encoded === null || encoded.length > maxLength ? null : toDisplay(decodeValue(encoded));
  };
}
