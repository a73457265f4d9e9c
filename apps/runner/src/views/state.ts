import { didYouMean } from "@millrace/core";
import { notFound } from "@millrace/core/engine";
import { isoTime } from "../iso-time.ts";
import { mapPage, type Paging } from "../paging.ts";
import { requireDag } from "../runs/lookup.ts";
import { storedSecrets } from "../secrets/value-secrets.ts";
import {
  currentChanges,
  findState,
  pageOfState,
  pageOfStateChanges,
  type StateChange,
} from "../store/queries/state.ts";
import { showSealed } from "./sealed-value.ts";
import { defineView } from "./view.ts";

function changeFields(change: StateChange) {
  const { id, key, state_value, run_id, actor, created_at } = change;
  return {
    key,
    value: showSealed(state_value, () => storedSecrets(change)),
    is_set: state_value !== null,
    change_id: id,
    changed_at: isoTime(created_at),
    dag_run_id: run_id,
    username: actor,
  };
}

export type StateView = ReturnType<typeof changeFields>;

export function unsetKey(dagId: string, key: string, setKeys: readonly string[]): Error {
  return notFound(
    "state/unset",
    `The state "${key}" of DAG "${dagId}" is not set.${didYouMean(key, setKeys)}`,
    `List what is set with: millrace state list ${dagId}`,
  );
}

/** Lists the keys that are set, as the next run would read them. */
export const viewState = defineView(
  async ({ store: { db } }, dagId: string, paging: Paging) => {
    await requireDag(db, dagId);
    return mapPage(await pageOfState(db, dagId, paging), changeFields);
  },
  ["key"],
);

export const viewStateKey = defineView(
  async ({ store: { db } }, dagId: string, key: string) => {
    await requireDag(db, dagId);
    const found = await findState(db, dagId, key, null);
    if (found?.state_value) return changeFields(found);
    const current = await currentChanges(db, dagId);
    throw unsetKey(
      dagId,
      key,
      current.flatMap((row) => (row.is_set ? row.key : [])),
    );
  },
  ["key"],
);

/** Lists the newest change first. */
export const viewStateHistory = defineView(
  async ({ store: { db } }, filter: { dagId: string; key?: string }, paging: Paging) => {
    await requireDag(db, filter.dagId);
    return mapPage(await pageOfStateChanges(db, filter, paging), changeFields);
  },
  ["key"],
);
