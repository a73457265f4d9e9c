// The planner's access to the items of mapped groups.
import type { GroupItems } from "@millrace/core/engine";
import { decideItems, readItemViews } from "../store/queries/group-items.ts";
import { hasAnyInSet } from "../store/queries/instance-sets.ts";
import { findInstance, type InstanceRow } from "../store/queries/instances.ts";
import { hasItemChanges } from "../store/queries/item-changes.ts";
import type { Tx } from "../store/store.ts";
import { addItemsLikeHead, changeItems } from "./change-items.ts";
import { ITEMS_PER_BATCH } from "./item-batch.ts";

export function groupItemsOf(tx: Tx, run: number): GroupItems {
  const { db } = tx;
  const rowOf = async (taskId: string) => (await findInstance(db, run, taskId)) as InstanceRow;
  return {
    areChanging: () => hasItemChanges(db, run),
    read: (taskIds, indexes) => readItemViews(db, run, taskIds, indexes),
    expand: async (taskId, headId) =>
      addItemsLikeHead(tx, await rowOf(taskId), await rowOf(headId)),
    async decide(taskId, indexes, to) {
      const fields = to === "ready" ? { is_ready: 1 as const } : { state: to, ended_at: tx.now };
      if (indexes !== "all" && indexes.length <= ITEMS_PER_BATCH)
        return decideItems(db, run, taskId, indexes, fields);
      // Batches end with another plan of all items, which must then find nothing left to change.
      const filter = { isUndecided: true, indexes: indexes === "all" ? undefined : indexes };
      if (await hasAnyInSet(db, { run, itemsOf: taskId, isUndecided: true }))
        await changeItems(tx, [
          { ...filter, whole: await rowOf(taskId), change: { kind: "set", fields } },
        ]);
    },
  };
}
