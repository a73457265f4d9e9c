import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { refusal } from "@millrace/core";
import { type ErrorRecord, formatBytes } from "@millrace/core/engine";
import { MAX_SNAPSHOT_BYTES } from "../child/snapshot.ts";
import { isInside } from "../project/paths.ts";
import type { Runtime } from "../project/runtimes.ts";
import { stampOf } from "../project/stamps.ts";
import type { LoadedFile } from "../store/queries/dag-files.ts";
import { type BundleInputs, hashOf } from "./link.ts";
import {
  catchLoadFailure,
  type LoadTools,
  loadTimeout,
  sortedJson,
  toLoadError,
} from "./load-tools.ts";

/** Has a package's runtime describe a file, and makes a version of the sources that it names. */
export async function loadWithRuntime(
  { project, callChild }: LoadTools,
  mask: (text: string) => string,
  runtime: Runtime,
  path: string,
): Promise<LoadedFile> {
  const { home } = project;
  const began = Date.now();
  const stamps = { [path]: stampOf(join(home, path)) };
  const fail = (error: ErrorRecord, location = path): LoadedFile => ({
    path,
    stamps,
    error: toLoadError(project, mask, path, error, location),
  });
  const found = await catchLoadFailure(() =>
    callChild(
      "describe",
      { file: join(home, path), home },
      { ...loadTimeout(project), runtime: runtime.name },
    ),
  );
  if (!("sources" in found)) return fail(found.error);

  const fromHome = (file: string): string => relative(home, resolve(home, file));
  const names = [...new Set([path, ...found.sources.map(fromHome)])].sort();
  for (const name of names) {
    const stamp = stampOf(join(home, name));
    // Sources are stamped only after the load, so one that changed during it forces another.
    stamps[name] ??= Math.floor(Number.parseFloat(stamp)) >= began ? "" : stamp;
  }
  const placeOf = ({ file = path, line }: { file?: string; line?: number }): string =>
    line === undefined ? fromHome(file) : `${fromHome(file)}:${line}`;
  if ("error" in found) return fail(found.error, placeOf(found));

  const manifests = found.dags.map(({ manifest }) => ({ ...manifest, runtime: runtime.name }));
  const read = await catchLoadFailure(async () =>
    readSources(home, manifests.length > 0 ? names : []),
  );
  if ("error" in read) return fail(read.error);
  const files = Object.fromEntries(read.map(([name, bytes]) => [name, bytes.toString("base64")]));
  const texts = read.flatMap(([name, bytes]) => (isUtf8(bytes) ? [[name, bytes.toString()]] : []));
  const inputs = JSON.stringify({ tree: { entry: path, files } } satisfies BundleInputs);
  return {
    path,
    stamps,
    declared: found.dags.map((dag) => ({ id: dag.manifest.id, location: placeOf(dag) })),
    manifests,
    // Another runtime's sources may read the environment, so a new process loads the file again.
    readsEnv: true,
    bundle: {
      hash: hashOf(inputs, JSON.stringify(manifests)),
      code: "",
      sources: sortedJson(Object.fromEntries(texts)),
      inputs,
    },
  };
}

function readSources(home: string, names: readonly string[]): [name: string, bytes: Buffer][] {
  let total = 0;
  return names.map((name) => {
    const path = join(home, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!isInside(home, path) || !stats?.isFile()) {
      throw refusal(
        "runtime/bad-source",
        `Its runtime names ${name} as a source, which is not a file in the project.`,
        "Move that file into the project, or report this to the runtime's authors.",
      );
    }
    if ((total += stats.size) > MAX_SNAPSHOT_BYTES) {
      throw refusal(
        "dag/reads-too-much",
        `With ${name}, its sources take more than the limit of ${formatBytes(MAX_SNAPSHOT_BYTES)}.`,
        "Read large files inside a task. The sources are stored with each version.",
      );
    }
    return [name, readFileSync(path)];
  });
}
