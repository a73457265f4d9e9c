/** Makes one of the tasks the head of a mapped group, and puts most of those after it inside. */
export function withMappedGroup(chance, tasks) {
  if (tasks.length < 2 || chance.odds(0.55)) return tasks;
  const place = chance.between(0, Math.min(1, tasks.length - 2));
  const headId = tasks[place].id;
  const inside = new Set(tasks.slice(place + 1).flatMap(({ id }) => (chance.odds(0.75) ? id : [])));
  const mapped = new Set(tasks.flatMap(({ id, mapped }) => (mapped || inside.has(id) ? id : [])));
  return tasks.map((given) => {
    const task = {
      ...given,
      gates: given.gates.filter(({ branch }) => branch !== headId),
      readsSucceeded: given.upstream.filter(
        (id) => mapped.has(id) && !inside.has(given.id) && chance.odds(0.3),
      ),
    };
    if (task.id === headId)
      return { ...task, kind: "group", role: null, mapped: true, outlets: [] };
    if (!inside.has(task.id)) return task;
    const isFirst = !task.upstream.some((id) => id === headId || inside.has(id));
    const upstream = isFirst ? [headId, ...task.upstream] : task.upstream;
    return { ...task, mapped: true, mappedGroup: headId, upstream, outlets: [] };
  });
}
