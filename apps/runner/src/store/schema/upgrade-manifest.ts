import {
  type DagManifest,
  DEFAULT_BEHAVIOURS,
  MANIFEST_FORMAT,
  NODE_RUNTIME,
  unavailable,
} from "@millrace/core/engine";

/** A manifest of any format. The first format did not state its number. */
export interface StoredManifest {
  readonly id: string;
  readonly format?: number;
  readonly timetable?: { readonly schedule: object };
  readonly tasks?: readonly object[];
}

/** Each function takes a manifest from the format that is its key to the next. */
const UPGRADES: Record<number, (manifest: StoredManifest) => StoredManifest> = {
  1: (manifest) => ({ runtime: NODE_RUNTIME, joins: [], ...manifest }),
  2: (manifest) => ({
    ...manifest,
    // These versions did not record which tasks are read through `.or`, so their runs end as before.
    behaviours: { ...DEFAULT_BEHAVIOURS, runFailsBy: "lastTasks" },
    timetable: withAssetCondition(manifest.timetable),
    runTimeoutMs: null,
    doc: null,
    tasks: manifest.tasks?.map((task) => ({
      ...task,
      role: null,
      mayFail: false,
      dependsOnPast: null,
      latestOnly: false,
      poolSlots: 1,
      doc: null,
      mappedGroup: null,
      readsSucceeded: [],
    })),
  }),
};

function withAssetCondition(timetable: StoredManifest["timetable"]): StoredManifest["timetable"] {
  if (!timetable || !("uris" in timetable.schedule)) return timetable;
  const uris = timetable.schedule.uris as string[];
  const condition = uris.length > 1 ? { all: uris } : uris[0];
  return { ...timetable, schedule: { kind: "assets", condition } };
}

/** Stored manifests are never rewritten, so each one goes through this when it is read. */
export function upgradeManifest(stored: StoredManifest): DagManifest {
  let manifest = stored;
  for (let format = stored.format ?? 1; format !== MANIFEST_FORMAT; format++) {
    const upgrade = UPGRADES[format];
    if (!upgrade) {
      throw unavailable(
        "store/manifest-too-new",
        `A version of DAG "${stored.id}" was stored by a newer release of Millrace: its manifest has format ${format}, and this release reads up to ${MANIFEST_FORMAT}.`,
        "Upgrade Millrace.",
      );
    }
    manifest = { ...upgrade(manifest), format: format + 1 };
  }
  return manifest as DagManifest;
}
