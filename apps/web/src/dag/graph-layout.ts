import { Graph, layout } from "@dagrejs/dagre";
import type { Reply } from "../api/client.ts";
import { groupChains, nameWithin } from "./groups.ts";

type Tasks = Reply<"GET /api/ui/dags/{dag_id}/graph">;

export interface Box {
  /** Starts with its kind, since a task and a group may have the same id. */
  readonly key: string;
  readonly id: string;
  readonly name: string;
  readonly kind: "task" | "group" | "folded" | "junction";
  readonly members: Tasks;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Arrow {
  readonly id: string;
  readonly source: string;
  readonly target: string;
  readonly label: string;
  /** Where it bends on its way round other tasks. */
  readonly data: { readonly bends: readonly { x: number; y: number }[] };
}

const HEIGHT = 52;
/** Room for a group's name, above its tasks. */
const TITLE = 14;
const JUNCTION_SIZE = 10;

export function layOut(
  tasks: Tasks,
  folded: readonly string[],
  rankdir: "LR" | "TB",
): { boxes: Box[]; arrows: Arrow[] } {
  const graph = new Graph({ compound: true }).setGraph({ rankdir, nodesep: 36, ranksep: 48 });
  const chainOf = groupChains(tasks);
  const parts = new Map<string, Pick<Box, "id" | "name" | "kind" | "members">>();
  const shownAs = new Map<string, string>();

  for (const task of tasks) {
    const chain = chainOf(task);
    let parent: string | undefined;
    for (const [depth, id] of [...chain, task.task_id].entries()) {
      const kind = depth === chain.length ? "task" : folded.includes(id) ? "folded" : "group";
      const [key, name] = [`${kind} ${id}`, nameWithin(id, chain[depth - 1])];
      if (!parts.has(key)) {
        parts.set(key, { id, name, kind, members: [] });
        graph.setNode(
          key,
          kind === "group"
            ? {}
            : { width: Math.min(300, Math.max(150, 64 + 7.2 * name.length)), height: HEIGHT },
        );
        if (parent) graph.setParent(key, parent);
      }
      parts.get(key)?.members.push(task);
      parent = key;
      if (kind === "folded") break;
    }
    shownAs.set(task.task_id, parent as string);
  }

  const arrows = new Map<string, Omit<Arrow, "data">>();
  const addArrow = (source = "", target = "", label = ""): void => {
    if (source === target) return;
    const id = `${source} ${target}`;
    arrows.set(id, { id, source, target, label });
    graph.setEdge(source, target, { width: 6 * label.length, height: 0 });
  };
  for (const [number, { sources, targets }] of junctionEnds(tasks, shownAs)) {
    // A folded group at either end is a meeting point already.
    if (sources.size === 1 || targets.size === 1) {
      for (const source of sources) for (const target of targets) addArrow(source, target);
      continue;
    }
    const key = `junction ${number}`;
    parts.set(key, { id: key, name: "", kind: "junction", members: [] });
    graph.setNode(key, { width: JUNCTION_SIZE, height: JUNCTION_SIZE });
    for (const source of sources) addArrow(source, key);
    for (const target of targets) addArrow(key, target);
  }
  for (const task of tasks) {
    for (const { task_id, labels } of task.upstream)
      addArrow(shownAs.get(task_id), shownAs.get(task.task_id), labels.join(", "));
  }

  layout(graph);
  const boxes = [...parts].map(([key, part]) => {
    const { x, y, width, height } = graph.node(key) as Pick<Box, "x" | "y" | "width" | "height">;
    const top = part.kind === "group" ? TITLE / 2 : 0;
    return { ...part, key, x: x - width / 2, y: y - height / 2 - top, width, height };
  });
  const routed = [...arrows.values()].map((arrow) => {
    const { points } = graph.edge(arrow.source, arrow.target) as { points: Arrow["data"]["bends"] };
    return { ...arrow, data: { bends: points.slice(2, -2) } };
  });
  return { boxes, arrows: routed };
}

/** The boxes that lead into each junction, and those that it leads to. */
function junctionEnds(tasks: Tasks, shownAs: ReadonlyMap<string, string>) {
  const ends = new Map<number, Record<"sources" | "targets", Set<string>>>();
  const endsOf = (number: number) => {
    const found = ends.get(number) ?? { sources: new Set<string>(), targets: new Set<string>() };
    ends.set(number, found);
    return found;
  };
  for (const { task_id, junctions_above = [], junctions_below = [] } of tasks) {
    const key = shownAs.get(task_id) ?? "";
    for (const number of junctions_below) endsOf(number).sources.add(key);
    for (const number of junctions_above) endsOf(number).targets.add(key);
  }
  return ends;
}
