/** Names a task, or one item of a mapped task, as `load` or `load[3]`. */
export function instanceName({
  taskId,
  mapIndex = -1,
}: {
  taskId: string;
  mapIndex?: number;
}): string {
  return mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`;
}
