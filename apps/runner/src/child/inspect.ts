import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type DagManifest,
  describeDag,
  type ErrorRecord,
  readSqlFile,
  toErrorRecord,
} from "@millrace/core/engine";
import { stampOf } from "../project/stamps.ts";
import { importDags } from "./import-dags.ts";

export interface InspectInput {
  readonly bundle: string;
  readonly sqlFolders: readonly string[];
}

export type Inspection = {
  /** By absolute path: the files that were read, such as .sql files and a list that DAGs are made from. */
  readonly stamps: Record<string, string>;
} & (
  | { readonly dags: { manifest: DagManifest; stack: string }[] }
  | { readonly error: ErrorRecord }
);

/** Runs a DAG file's top level, and describes what it exports. */
export async function inspectBundle(
  { bundle, sqlFolders }: InspectInput,
  signal: AbortSignal,
): Promise<Inspection> {
  const stamps: Record<string, string> = {};
  const stopNoting = noteReads((path) => {
    if (!/\.[cm]?js$|\/node_modules\/|\/package\.json$|^\/(proc|sys|dev)\//.test(path))
      stamps[path] ??= stampOf(path);
  });
  const aborted = new Promise<never>((_resolve, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason)),
  );
  aborted.catch(() => {});
  try {
    const dags = [];
    for (const dag of await Promise.race([importDags(bundle), aborted])) {
      dags.push({
        manifest: await describeDag(dag, (path) => readSqlFile(path, sqlFolders)),
        stack: dag.site.stack ?? "",
      });
    }
    return { stamps, dags };
  } catch (error) {
    return { stamps, error: toErrorRecord(error) };
  } finally {
    stopNoting();
  }
}

type Reader = (path: unknown, ...rest: unknown[]) => unknown;

/** Reports each path that is read from now on. Returns its undoing. */
function noteReads(note: (path: string) => void): () => void {
  const readers = [
    ...["readFileSync", "readdirSync", "existsSync"].map((name) => ({ owner: fs as object, name })),
    ...["readFile", "readdir"].map((name) => ({ owner: fs.promises as object, name })),
  ].map(({ owner, name }) => ({ owner, name, read: Reflect.get(owner, name) as Reader }));

  for (const { owner, name, read } of readers) {
    Reflect.set(owner, name, (path: unknown, ...rest: unknown[]) => {
      if (typeof path === "string" || path instanceof URL)
        note(resolve(path instanceof URL ? fileURLToPath(path) : path));
      return read(path, ...rest);
    });
  }
  syncBuiltinESMExports();
  return () => {
    for (const { owner, name, read } of readers) Reflect.set(owner, name, read);
    syncBuiltinESMExports();
  };
}
