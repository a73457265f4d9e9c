import { relative } from "node:path";
import { formatDuration, refusal } from "@millrace/core";
import { type ErrorRecord, toErrorRecord } from "@millrace/core/engine";
import type { Inspection } from "../child/inspect.ts";
import { userLocation } from "../child/user-frames.ts";
import type { CallChild } from "../execution/child-calls.ts";
import { describeExit, ProcessDied } from "../execution/child-errors.ts";
import { type Project, sqlFolders } from "../project/project.ts";
import type { Vault } from "../secrets/vault.ts";
import type { LoadedFile, LoadError } from "../store/queries/dag-files.ts";
import { bundleFile } from "./bundle.ts";
import { hashOf, linkBundle } from "./link.ts";
import { LOAD_TIMED_OUT } from "./staleness.ts";

export interface LoadTools {
  readonly project: Project;
  readonly vault: Vault;
  readonly callChild: CallChild;
}

/** Bundles one file and runs its top level in a child. Whatever the file does wrong is part of the result. */
export async function loadFile(
  { project, vault, callChild }: LoadTools,
  path: string,
): Promise<LoadedFile> {
  const { home, loadTimeoutMs } = project;
  const { mask } = (await vault.secrets()).masker;
  const bundled = await bundleFile(project, path, mask);
  if ("error" in bundled) return { path, stamps: bundled.stamps, error: bundled.error };
  const { code, sources } = bundled;
  const timeout = refusal(
    LOAD_TIMED_OUT,
    `The file did not finish loading within ${formatDuration(loadTimeoutMs)}.`,
    "Move loops, waits and requests from its top level into a task. MILLRACE_LOAD_TIMEOUT sets the limit.",
  );
  const input = { bundle: linkBundle(project, code), sqlFolders: sqlFolders(project, path) };
  const found = await callChild("inspect", input, { afterMs: loadTimeoutMs, error: timeout }).catch(
    (error: unknown): Inspection => {
      if (toErrorRecord(error).code === "runner/stopping") throw error;
      return {
        stamps: {},
        error: toErrorRecord(error instanceof ProcessDied ? loadExited(error) : error),
      };
    },
  );

  const stamps = {
    ...Object.fromEntries(
      Object.entries(found.stamps).map(([file, stamp]) => [relative(home, file), stamp]),
    ),
    ...bundled.stamps,
  };
  const fail = (
    error: ErrorRecord,
    location = userLocation(home, error.stack) ?? path,
  ): LoadedFile => ({
    path,
    stamps,
    error: {
      path,
      location,
      ...inLoadersWords({ ...error, message: mask(error.message), remedy: mask(error.remedy) }),
    },
  });
  if ("error" in found) return fail(found.error);

  const declared = found.dags.map(({ manifest, stack }) => ({
    id: manifest.id,
    location: userLocation(home, stack) ?? path,
  }));
  const firsts = new Map(declared.toReversed().map((dag) => [dag.id, dag]));
  const twin = declared.find((dag) => firsts.get(dag.id) !== dag);
  if (twin) {
    const message = `The DAG id "${twin.id}" is also declared at ${firsts.get(twin.id)?.location}.`;
    return fail(
      refusal("dag/duplicate-id", message, "Give one of them another id."),
      twin.location,
    );
  }
  const unexported = declared.length === 0 ? lineOfUnexportedDag(sources[path] ?? "") : undefined;
  if (unexported) {
    return fail(
      refusal(
        "dag/not-exported",
        "The file calls defineDag but exports no DAG.",
        "Write `export default defineDag(…)`.",
      ),
      `${path}:${unexported}`,
    );
  }

  const manifests = found.dags.map(({ manifest }) => manifest);
  const sqlSources = Object.assign({}, ...manifests.map(({ sqlFiles }) => sqlFiles)) as Record<
    string,
    string
  >;
  const allSources = JSON.stringify(
    Object.fromEntries(
      Object.entries({ ...sqlSources, ...sources }).sort(([a], [b]) => (a < b ? -1 : 1)),
    ),
  );
  const readsEnv = declared.length > 0 && /process\.env\b|from "(node:)?process"/.test(code);
  return {
    path,
    stamps,
    declared,
    manifests,
    readsEnv,
    bundle: {
      hash: hashOf(code, allSources, JSON.stringify(manifests)),
      code,
      sources: allSources,
    },
  };
}

/** A call at the top level. One inside a function belongs to a factory that other files use. */
function lineOfUnexportedDag(source: string): number | undefined {
  return (
    source
      .split("\n")
      .findIndex((line) => /^((const|let|var)\s+\w+\s*=\s*)?defineDag\(/.test(line)) + 1 ||
    undefined
  );
}

function loadExited({ exit }: ProcessDied): Error {
  return refusal(
    "dag/load-exited",
    `The process that loaded the file ${describeExit(exit)}.`,
    "Remove process.exit and heavy work from the file's top level: it should only declare DAGs.",
  );
}

function inLoadersWords({
  code,
  message,
  remedy,
}: ErrorRecord): Pick<LoadError, "code" | "message" | "remedy"> {
  if (code === "task/threw" || code === "task/uncaught") {
    return {
      code: "dag/load-threw",
      message,
      remedy:
        "Correct the code there. Work that can fail belongs in a task, not at the file's top level.",
    };
  }
  return { code, message, remedy };
}
