import type { Runner } from "../runner.ts";
import { findDag, listDags } from "../store/queries/dags.ts";
import { listRuns } from "../store/queries/history.ts";
import { listConnections, listVariables } from "../store/queries/secrets.ts";
import type { Store } from "../store/store.ts";

type Lister = (store: Store, dagId: string) => Promise<string[]>;

const LISTERS = {
  dags: async ({ db }) =>
    (await listDags(db)).filter(({ status }) => status !== "missing").map((dag) => dag.dag_id),
  async tasks(store, dagId) {
    const dag = await findDag(store.db, dagId);
    return dag ? [...(await store.version(dag.version)).graph.tasks.keys()] : [];
  },
  recentRuns: async ({ db }, dagId) =>
    (await listRuns(db, { dagId, limit: 20 })).map((run) => run.run_id),
  connections: async ({ db }) => (await listConnections(db)).map((row) => row.conn_id),
  variables: async ({ db }) => (await listVariables(db)).map((row) => row.key),
} satisfies Record<string, Lister>;

export type NameKind = keyof typeof LISTERS;

/** Lists the ids of one kind of thing. They are no secrets, so this works without the key. */
export function viewNames({ store }: Runner, kind: NameKind, dagId = ""): Promise<string[]> {
  return LISTERS[kind](store, dagId);
}
