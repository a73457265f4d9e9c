import { requireLoadedDag } from "../runs/lookup.ts";
import { findDag, insertDag, updateDag } from "../store/queries/dags.ts";
import { insertBundle, readBundle } from "../store/queries/bundles.ts";
import { isDraft, listDrafts } from "../store/queries/drafts.ts";
import { insertVersion } from "../store/queries/versions.ts";
import type { DagRow } from "../store/schema/tables.ts";
import type { Store } from "../store/store.ts";

/**
 * Copies a DAG from a checkout's own index into the shared store, as a draft: a version that only
 * test runs are given. Returns the DAG as those tests see it.
 */
export async function stageDraft(local: Store, shared: Store, dagId: string): Promise<DagRow> {
  const loaded = await requireLoadedDag(local.db, dagId);
  const { manifest, file, bundleHash } = await local.version(loaded.version);
  const bundle = await readBundle(local.db, bundleHash);

  return shared.write(async (tx) => {
    await insertBundle(tx.db, bundle);
    const drafts = await listDrafts(tx.db, dagId);
    const number = (drafts[0]?.number ?? 0) - 1;
    const version =
      drafts.find((draft) => draft.bundle_hash === bundleHash)?.id ??
      (await insertVersion(tx.db, { manifest, file, bundleHash, number, now: tx.now }));

    const dag = await findDag(tx.db, dagId);
    // Runs need a DAG to belong to. One that is missing and paused is never scheduled.
    const absent = { status: "missing", is_paused: 1, active_since: tx.now } as const;
    if (!dag) await insertDag(tx.db, { ...absent, dag_id: dagId, file, version });
    else if (isDraft(await tx.version(dag.version)))
      await updateDag(tx.db, dagId, { file, version });
    return { ...((await findDag(tx.db, dagId)) as DagRow), file, version, status: "active" };
  });
}
