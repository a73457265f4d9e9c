import type { Dag } from "@millrace/core";
import { type DagDefinition, dagField, type DagManifest, describeDag } from "@millrace/core/engine";

export function manifestOf(dag: Dag): Promise<DagManifest> {
  return describeDag(dagField.read(dag) as DagDefinition, () => "");
}
