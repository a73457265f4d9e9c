import { refusal } from "@millrace/core";
import {
  checkProjectConfig,
  type DagManifest,
  describeDag,
  type ErrorRecord,
  isRecord,
  readSqlFile,
  toErrorRecord,
} from "@millrace/core/engine";
import { stampOf } from "../project/stamps.ts";
import { type BundleInput, importBundle, importWith, trailerOf } from "./import-dags.ts";
import { Recorder, type Snapshot } from "./snapshot.ts";

export interface InspectConfigInput extends BundleInput {
  /** What is read in these folders is not recorded. */
  readonly codeFolders: readonly string[];
}

export interface InspectInput extends InspectConfigInput {
  readonly sqlFolders: readonly string[];
}

type Inspected<Found, Failed = unknown> = {
  /** These stamp each file that was read, such as a .sql file, by its absolute path. */
  readonly stamps: Record<string, string>;
} & ((Found & { readonly reads: Snapshot }) | (Failed & { readonly error: ErrorRecord }));

export type Inspection = Inspected<{ readonly dags: { manifest: DagManifest; stack: string }[] }>;

/** `settings` holds the config's plain values. `setting` is the path to the one that is wrong. */
type ConfigInspection = Inspected<{ readonly settings: string }, { readonly setting?: string[] }>;

/** Runs a DAG file's top level, and describes what it exports. */
export function inspectBundle(input: InspectInput, signal: AbortSignal): Promise<Inspection> {
  return recording(input, signal, async (importModule, stamps) => {
    const readSql = (path: string): string =>
      readSqlFile(path, input.sqlFolders, (tried) => (stamps[tried] ??= stampOf(tried)));
    const dags = [];
    for (const dag of await importWith(input, importModule))
      dags.push({ manifest: await describeDag(dag, readSql), stack: dag.site.stack ?? "" });
    return { dags };
  });
}

/** Runs the project's config, and checks its default export. */
export async function inspectConfig(
  input: InspectConfigInput,
  signal: AbortSignal,
): Promise<ConfigInspection> {
  let setting: string[] | undefined;
  const found = await recording(input, signal, async (importModule) => {
    const { default: config } = (await importModule()) as { default?: unknown };
    setting = wrongSetting(config, []);
    if (config === undefined) {
      const remedy = "Write `export default defineConfig({ … })`.";
      throw refusal("config/not-exported", "The config has no default export.", remedy);
    }
    checkProjectConfig(config, "The config");
    return {
      settings: JSON.stringify(config, (_key, value) =>
        typeof value === "function" ? true : value,
      ),
    };
  });
  return "error" in found ? { ...found, setting } : found;
}

/** Narrows a failed check down to its key, by checking each key alone. */
function wrongSetting(value: unknown, path: string[]): string[] {
  for (const [key, member] of isRecord(value) ? Object.entries(value) : []) {
    try {
      const alone = [...path, key].reduceRight((inner, name) => ({ [name]: inner }), member);
      checkProjectConfig(alone, "The config");
    } catch {
      return key === "defaultArgs" ? wrongSetting(member, [...path, key]) : [...path, key];
    }
  }
  return path;
}

async function recording<Found>(
  { bundle, codeFolders }: InspectConfigInput,
  signal: AbortSignal,
  work: (importModule: () => Promise<object>, stamps: Record<string, string>) => Promise<Found>,
): Promise<Inspected<Found>> {
  const recorder = new Recorder(trailerOf(bundle).home, codeFolders);
  const { stamps } = recorder;
  const aborted = new Promise<never>((_resolve, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason)),
  );
  aborted.catch(() => {});
  try {
    const importModule = (): Promise<object> => recorder.record(() => importBundle(bundle));
    const found = await Promise.race([work(importModule, stamps), aborted]);
    return { ...found, stamps, reads: await recorder.snapshot() };
  } catch (error) {
    return { stamps, error: toErrorRecord(error) };
  }
}
