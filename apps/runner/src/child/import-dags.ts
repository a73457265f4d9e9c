import { pathToFileURL } from "node:url";
import { type DagDefinition, dagField } from "@millrace/core/engine";

/** Node never unloads a module, so a process that has imported this many is replaced. */
const MAX_BUNDLES = 250;

const imported = new Map<string, Promise<DagDefinition[]>>();

export function tooManyModules(): boolean {
  return imported.size >= MAX_BUNDLES;
}

/** The DAGs that a bundle exports, alone or in lists and objects. With `afresh` its code runs again. */
export function importDags(bundle: string, { afresh = false } = {}): Promise<DagDefinition[]> {
  const url = pathToFileURL(bundle).href + (afresh ? `?${imported.size}` : "");
  const dags =
    imported.get(url) ?? import(url).then((exported: object) => [...new Set(dagsIn(exported, 3))]);
  imported.set(url, dags);
  return dags;
}

function dagsIn(value: unknown, depth: number): DagDefinition[] {
  const dag = dagField.read(value);
  if (dag) return [dag];
  if (depth === 0 || typeof value !== "object" || value === null || ArrayBuffer.isView(value))
    return [];
  const members: unknown[] =
    value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
  return members.flatMap((member) => dagsIn(member, depth - 1));
}
