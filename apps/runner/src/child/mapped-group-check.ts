import type { DagManifest, TaskManifest } from "@millrace/core/engine";

/** Finds what the planner could not follow. The tasks must already be in order. */
export function flawInMappedGroups({ tasks, joins }: DagManifest): string | undefined {
  const earlier = new Map<string, TaskManifest>();
  for (const task of tasks) {
    const { id, kind, mapped, mappedGroup, upstream } = task;
    if (kind === "group" && mappedGroup !== null)
      return `The mapped group "${id}" lies inside another, which is not supported`;
    if ((kind === "group" || mappedGroup !== null) && !mapped)
      return `The task "${id}" belongs to a mapped group, so it must be mapped`;
    if (mappedGroup !== null) {
      if (earlier.get(mappedGroup)?.kind !== "group")
        return `The task "${id}" lies in "${mappedGroup}", which is no mapped group listed before it`;
      const leadsToHead = (parent: string | number): boolean =>
        typeof parent === "string"
          ? parent === mappedGroup || earlier.get(parent)?.mappedGroup === mappedGroup
          : (joins[parent] ?? []).some(leadsToHead);
      if (!upstream.some(leadsToHead))
        return `The task "${id}" must come after the head of its group, "${mappedGroup}"`;
    }
    const plain = task.readsSucceeded.find((parent) => !earlier.get(parent)?.mapped);
    if (plain !== undefined)
      return `The task "${id}" reads the succeeded items of "${plain}", which is no map listed before it`;
    earlier.set(id, task);
  }
  return undefined;
}
