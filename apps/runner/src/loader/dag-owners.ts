export interface DeclaringFile {
  readonly path: string;
  readonly dagIds: readonly string[];
  readonly isBroken: boolean;
}

export interface Ownership {
  readonly file: string;
  readonly status: "active" | "broken" | "missing";
}

/**
 * Which file each DAG belongs to. An id stays with the file that has it, so a copy of that file
 * cannot take over a running pipeline; otherwise the first file in order gets it.
 * The hold on an `provisional` id does not count, as its file was only quicker to load than the rest.
 */
export function assignOwners(
  files: readonly DeclaringFile[],
  current: ReadonlyMap<string, string>,
  provisional: ReadonlySet<string>,
): Map<string, Ownership> {
  const broken = new Set(files.filter(({ isBroken }) => isBroken).map(({ path }) => path));
  const owners = new Map<string, Ownership>();
  for (const [dagId, file] of current)
    owners.set(dagId, { file, status: broken.has(file) ? "broken" : "missing" });
  for (const { path, dagIds } of files) {
    for (const dagId of dagIds) {
      const status = owners.get(dagId)?.status ?? "missing";
      if (status === "missing" || (current.get(dagId) === path && !provisional.has(dagId)))
        owners.set(dagId, { file: path, status: "active" });
    }
  }
  return owners;
}
