// The steps that loading a DAG file and loading the config have in common.
import { createHmac } from "node:crypto";
import { join, relative } from "node:path";
import { formatDuration, MillraceError, refusal } from "@millrace/core";
import { type ErrorRecord, toErrorRecord } from "@millrace/core/engine";
import type { StoredSnapshot } from "../child/linked-bundle.ts";
import { isIndirect, type Snapshot } from "../child/snapshot.ts";
import { userLocation } from "../child/user-frames.ts";
import type { CallChild } from "../execution/child-calls.ts";
import { describeExit, ProcessDied } from "../execution/child-errors.ts";
import { isInside } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import { seal } from "../secrets/key.ts";
import { keyToSealSnapshot, SNAPSHOT_LABEL } from "../secrets/snapshot-key.ts";
import type { Vault } from "../secrets/vault.ts";
import type { LoadContext, LoadError } from "../store/queries/dag-files.ts";
import type { IndexedTree, PackageIndex } from "./package-index.ts";
import { LOAD_TIMED_OUT } from "./staleness.ts";

export interface LoadTools {
  readonly project: Project;
  readonly vault: Vault;
  readonly callChild: CallChild;
  readonly packages: PackageIndex;
}

export const READS_ENV = /process\.env\b|from "(node:)?process"/;

export function loadTimeout({ loadTimeoutMs }: Project): { afterMs: number; error: Error } {
  const error = refusal(
    LOAD_TIMED_OUT,
    `The file did not finish loading within ${formatDuration(loadTimeoutMs)}.`,
    "Move loops, waits and requests from its top level into a task. MILLRACE_LOAD_TIMEOUT sets the limit.",
  );
  return { afterMs: loadTimeoutMs, error };
}

/** Returns the failure of a load as its result. A failure of the runner itself is thrown. */
export async function catchLoadFailure<T>(
  load: () => Promise<T>,
): Promise<T | { stamps: Record<string, string>; error: ErrorRecord }> {
  try {
    return await load();
  } catch (error) {
    if (MillraceError.is(error) && ["runner/stopping", "project/unwritable"].includes(error.code))
      throw error;
    return {
      stamps: {},
      error: toErrorRecord(error instanceof ProcessDied ? exited(error) : error),
    };
  }
}

function exited({ exit }: ProcessDied): Error {
  return refusal(
    "dag/load-exited",
    `The process that loaded the file ${describeExit(exit)}.`,
    "Remove process.exit and heavy work from the file's top level: it should only declare DAGs.",
  );
}

export function requireWholePackages({ unfinished }: IndexedTree): void {
  if (unfinished === undefined) return;
  throw refusal(
    "dag/packages-incomplete",
    `The package ${unfinished} is not completely installed.`,
    "The file loads by itself once the install has ended. If that was cut short, run it again.",
  );
}

/** Lists the state folder and linked packages. The version covers their code in other ways. */
export function codeFolders(project: Project, { packages }: IndexedTree): string[] {
  const linked = packages
    .map(({ folder }) => folder)
    .filter((folder) => !folder.includes("/node_modules/"));
  return [project.stateDir, join(project.home, ".millrace"), ...linked].filter(
    (folder) => !isInside(folder, project.home),
  );
}

export function toLoadError(
  { home }: Project,
  mask: (text: string) => string,
  path: string,
  { code, message, remedy, stack }: ErrorRecord,
  location = userLocation(home, stack) ?? path,
): LoadError {
  const place = { path, location, message: mask(message) };
  if (code !== "task/threw" && code !== "task/uncaught")
    return { ...place, code, remedy: mask(remedy) };
  return {
    ...place,
    code: "dag/load-threw",
    remedy:
      "Correct the code there. Work that can fail belongs in a task, not at the file's top level.",
  };
}

export function stampsFromHome(
  home: string,
  stamps: Record<string, string>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(stamps).map(([file, stamp]) => [relative(home, file) || ".", stamp]),
  );
}

export function sortedJson(record: Record<string, string>): string {
  return JSON.stringify(
    Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1))),
  );
}

/** Seals a snapshot that holds any file's content. `digest` names it without giving that content away. */
export function storeSnapshot(
  project: Project,
  snapshot: Snapshot,
): { reads: StoredSnapshot | undefined; digest: string; context: LoadContext } {
  const origin = project.home;
  const entries = Object.values(snapshot);
  const json = JSON.stringify(snapshot);
  const context = entries.some(isIndirect) ? { isPolled: true } : {};
  if (!entries.some((entry) => "data" in entry)) {
    const reads = entries.length > 0 ? { origin, files: snapshot } : undefined;
    return { reads, digest: json, context };
  }
  const key = keyToSealSnapshot(project);
  return {
    reads: { origin, files: seal(key, SNAPSHOT_LABEL, snapshot) },
    digest: createHmac("sha256", key.text).update(json).digest("hex"),
    context: { ...context, key: key.fingerprint },
  };
}
