interface Member {
  readonly group: string | null;
}

/** Gives, for a task, the groups that it lies in, outermost first. A group's id starts with its parent's. */
export function groupChains(tasks: readonly Member[]): (task: Member) => string[] {
  const known = new Set(tasks.map(({ group }) => group));
  return ({ group }) =>
    (group?.split(".") ?? [])
      .map((_, place, parts) => parts.slice(0, place + 1).join("."))
      .filter((id) => known.has(id));
}

/** The head of a mapped group has the group's own id, and stands for its items. */
export function nameWithin(id: string, group: string | undefined): string {
  if (id === group) return "items";
  return group === undefined ? id : id.slice(group.length + 1);
}

/** The folded groups, as the address holds them. */
export function toggled(folded: string | undefined, group: string): string {
  const groups = folded?.split(",") ?? [];
  return (
    groups.includes(group) ? groups.filter((each) => each !== group) : [...groups, group]
  ).join();
}

export interface GridRow {
  readonly id: string;
  readonly name: string;
  readonly depth: number;
  readonly kind: "task" | "mapped" | "group" | "folded";
  /** The places of the tasks that it stands for. */
  readonly members: number[];
}

export function isTask({ kind }: GridRow): boolean {
  return kind === "task" || kind === "mapped";
}

export function gridRows(
  tasks: readonly (Member & { task_id: string; is_mapped: boolean })[],
  folded: readonly string[],
): GridRow[] {
  const chainOf = groupChains(tasks);
  type Branch = { row: GridRow; children: Branch[] };
  const top: Branch[] = [];
  const groups = new Map<string, Branch>();
  for (const [place, task] of tasks.entries()) {
    const chain = chainOf(task);
    let siblings = top;
    for (const [depth, id] of chain.entries()) {
      const kind = folded.includes(id) ? "folded" : "group";
      const group: Branch = groups.get(id) ?? {
        row: { id, name: nameWithin(id, chain[depth - 1]), depth, kind, members: [] },
        children: [],
      };
      if (!groups.has(id)) siblings.push(group);
      groups.set(id, group);
      group.row.members.push(place);
      siblings = group.children;
    }
    const { task_id: id, is_mapped } = task;
    const row: GridRow = {
      id,
      name: nameWithin(id, chain.at(-1)),
      depth: chain.length,
      kind: is_mapped ? "mapped" : "task",
      members: [place],
    };
    siblings.push({ row, children: [] });
  }
  const flatten = ({ row, children }: Branch): GridRow[] => [
    row,
    ...(row.kind === "folded" ? [] : children.flatMap(flatten)),
  ];
  return top.flatMap(flatten);
}
