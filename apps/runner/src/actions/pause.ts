import { requireDag } from "../runs/lookup.ts";
import { updateDag } from "../store/queries/dags.ts";
import type { DagRow } from "../store/schema/tables.ts";
import type { Store } from "../store/store.ts";

export function setPaused(store: Store, dagId: string, isPaused: boolean): Promise<DagRow> {
  return store.write(async (tx) => {
    const dag = await requireDag(tx.db, dagId);
    const isSwitchedOn = dag.is_paused === 1 && !isPaused;
    const fields = {
      is_paused: isPaused ? 1 : 0,
      active_since: isSwitchedOn ? tx.now : dag.active_since,
      check_at: 0,
    } as const;
    await updateDag(tx.db, dagId, fields);
    tx.announce("work");
    tx.announce("progress");
    return { ...dag, ...fields };
  });
}
