import type { DagManifest } from "@millrace/core/engine";
import type { Db } from "../schema/tables.ts";
import { type StoredManifest, upgradeManifest } from "../schema/upgrade-manifest.ts";
import { inBatches } from "./batches.ts";

export interface LoadError {
  /** The DAG file, from the project's folder. */
  readonly path: string;
  /** Where the fault lies, as `file:line` or just the file. It may be one that the DAG file imports. */
  readonly location: string;
  readonly code: string;
  readonly message: string;
  readonly remedy: string;
}

interface DeclaredDag {
  readonly id: string;
  readonly location: string;
}

export type LoadedFile = { readonly path: string; readonly stamps: Record<string, string> } & (
  | { readonly error: LoadError }
  | {
      readonly declared: readonly DeclaredDag[];
      readonly manifests: readonly DagManifest[];
      readonly readsEnv: boolean;
      readonly bundle: { readonly hash: string; readonly code: string; readonly sources: string };
    }
);

/** What tells whether a file must be loaded again. */
export interface FileState {
  readonly stamps: Readonly<Record<string, string>>;
  readonly errorCode: string | null;
  readonly readsEnv: boolean;
  readonly loadedAt: number;
}

export interface FileSummary {
  readonly path: string;
  readonly bundleHash: string | null;
  readonly declared: readonly DeclaredDag[];
  readonly error: LoadError | null;
  readonly loadedAt: number;
}

export async function saveFile(db: Db, file: LoadedFile, now: number): Promise<void> {
  const loaded = "error" in file ? undefined : file;
  const bundle = loaded?.declared.length ? loaded.bundle : undefined;
  if (bundle)
    await db
      .insertInto("bundle")
      .values(bundle)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  const fields = {
    stamps: JSON.stringify(file.stamps),
    bundle_hash: bundle?.hash ?? null,
    declared: JSON.stringify(loaded?.declared ?? []),
    manifests: JSON.stringify(loaded?.manifests ?? []),
    error: "error" in file ? JSON.stringify(file.error) : null,
    reads_env: loaded?.readsEnv ? 1 : 0,
    loaded_at: now,
  } as const;
  await db
    .insertInto("dag_file")
    .values({ path: file.path, ...fields })
    .onConflict((conflict) => conflict.column("path").doUpdateSet(fields))
    .execute();
}

export async function deleteFiles(db: Db, paths: readonly string[]): Promise<void> {
  for (const batch of inBatches(paths))
    await db.deleteFrom("dag_file").where("path", "in", batch).execute();
}

export async function listFileStates(db: Db): Promise<Map<string, FileState>> {
  const rows = await db
    .selectFrom("dag_file")
    .select(["path", "stamps", "error", "reads_env", "loaded_at"])
    .execute();
  return new Map(
    rows.map((row) => [
      row.path,
      {
        stamps: JSON.parse(row.stamps),
        errorCode: row.error && (JSON.parse(row.error) as LoadError).code,
        readsEnv: row.reads_env === 1,
        loadedAt: row.loaded_at,
      },
    ]),
  );
}

export async function listBrokenPaths(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom("dag_file")
    .select("path")
    .where("error", "is not", null)
    .execute();
  return rows.map(({ path }) => path);
}

export async function listFiles(db: Db): Promise<FileSummary[]> {
  const rows = await db
    .selectFrom("dag_file")
    .select(["path", "bundle_hash", "declared", "error", "loaded_at"])
    .orderBy("path")
    .execute();
  return rows.map((row) => ({
    path: row.path,
    bundleHash: row.bundle_hash,
    declared: JSON.parse(row.declared) as DeclaredDag[],
    error: row.error === null ? null : (JSON.parse(row.error) as LoadError),
    loadedAt: row.loaded_at,
  }));
}

export async function readManifests(db: Db, path: string): Promise<Map<string, DagManifest>> {
  const row = await db
    .selectFrom("dag_file")
    .select("manifests")
    .where("path", "=", path)
    .executeTakeFirstOrThrow();
  const stored = JSON.parse(row.manifests) as StoredManifest[];
  return new Map(stored.map((manifest) => [manifest.id, upgradeManifest(manifest)]));
}

/** Each file that fails to load, and each declaration of an id that another file holds. */
export async function listLoadErrors(db: Db): Promise<(LoadError & { loadedAt: number })[]> {
  const files = await listFiles(db);
  const owners = new Map(
    (await db.selectFrom("dag").select(["dag_id", "file"]).execute()).map((dag) => [
      dag.dag_id,
      dag.file,
    ]),
  );
  return files.flatMap(({ path, declared, error, loadedAt }) => {
    if (error) return { ...error, loadedAt };
    return declared
      .filter(({ id }) => owners.get(id) !== path)
      .map(({ id, location }) => ({
        path,
        location,
        code: "dag/duplicate-id",
        message: `The DAG id "${id}" is also declared in ${owners.get(id)}, which keeps it.`,
        remedy: "Give one of them another id.",
        loadedAt,
      }));
  });
}
