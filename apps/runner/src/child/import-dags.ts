import { pathToFileURL } from "node:url";
import { type DagDefinition, dagField } from "@millrace/core/engine";

const imported = new Map<string, Promise<DagDefinition[]>>();

/** The DAGs that a bundle exports, alone or in lists and objects. */
export function importDags(bundle: string): Promise<DagDefinition[]> {
  const url = pathToFileURL(bundle).href;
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
