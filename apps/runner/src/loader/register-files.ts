import type { DagManifest } from "@millrace/core/engine";
import { replaceDagAssets } from "../store/queries/assets.ts";
import {
  deleteFiles,
  listFiles,
  type LoadedFile,
  readManifests,
  saveFile,
} from "../store/queries/dag-files.ts";
import { insertDag, listDagSources, updateDag } from "../store/queries/dags.ts";
import { insertVersion } from "../store/queries/versions.ts";
import type { Tx } from "../store/store.ts";
import { assignOwners } from "./dag-owners.ts";

/**
 * Stores what the loader found, and gives each DAG whose file changed a new version. No DAG is
 * deleted. Returns the ids that are new.
 */
export async function registerFiles(
  tx: Tx,
  loaded: readonly LoadedFile[],
  gone: readonly string[],
  provisional: ReadonlySet<string> = new Set(),
): Promise<string[]> {
  await deleteFiles(tx.db, gone);
  for (const file of loaded) await saveFile(tx.db, file, tx.now);

  const files = new Map((await listFiles(tx.db)).map((file) => [file.path, file]));
  const dags = new Map((await listDagSources(tx.db)).map((dag) => [dag.dag_id, dag]));
  const owners = assignOwners(
    [...files.values()].map(({ path, declared, error }) => ({
      path,
      dagIds: declared.map(({ id }) => id),
      isBroken: error !== null,
    })),
    new Map([...dags.values()].map((dag) => [dag.dag_id, dag.file])),
    provisional,
  );

  const manifests = new Map<string, Map<string, DagManifest>>();
  for (const [dagId, { file, status }] of owners) {
    const dag = dags.get(dagId);
    const bundleHash = status === "active" ? files.get(file)?.bundleHash : null;
    if (!bundleHash || bundleHash === dag?.bundle_hash) {
      if (status !== dag?.status) await updateDag(tx.db, dagId, { status, check_at: 0 });
      continue;
    }
    if (!manifests.has(file)) manifests.set(file, await readManifests(tx.db, file));
    const manifest = manifests.get(file)?.get(dagId) as DagManifest;
    const version = await insertVersion(tx.db, {
      manifest,
      file,
      bundleHash,
      number: (dag?.number ?? 0) + 1,
      now: tx.now,
    });
    const fields = { file, version, status, check_at: 0 };
    if (dag) await updateDag(tx.db, dagId, fields);
    else
      await insertDag(tx.db, {
        ...fields,
        dag_id: dagId,
        is_paused: manifest.pausedOnCreation ? 1 : 0,
        active_since: tx.now,
      });

    const { schedule } = manifest.timetable;
    await replaceDagAssets(tx.db, dagId, {
      consumer: schedule.kind === "assets" ? schedule.uris : [],
      producer: manifest.tasks.flatMap((task) => task.outlets),
    });
  }
  tx.announce("work");
  tx.announce("progress");
  return [...owners.keys()].filter((dagId) => !dags.has(dagId));
}
