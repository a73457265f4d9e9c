// Draws the hops from a dataset or a column as a tree of text.
import { groupBy } from "../group-by.ts";
import type { LineageView } from "../views/datasets/lineage.ts";
import { HOP_WORDS } from "../views/datasets/hop-words.ts";
import type { Direction } from "../views/datasets/trace.ts";
import { paint, printable } from "./terminal.ts";

type Place = LineageView["start"];

const NOTHING = {
  upstream: "No task is known to write it.",
  downstream: "No task is known to read it.",
};
/** Deeper levels are indented no further, so that a long chain's text stays in proportion. */
const MAX_INDENT = 120;

export function lineageTree(view: LineageView, direction: Direction): string {
  const [near, far] =
    direction === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const { start } = view;
  const hopsAt = groupBy(view[direction].hops, (hop) => [hop[near].id]);

  function nameOf({ dataset, column, dag, task_id }: Place): string {
    const status = dag?.dag_status ? ` (${dag.dag_status.replace("_", " ")})` : "";
    if (!dataset)
      return `${task_id ? `task ${dag?.dag_id}.${task_id}` : `DAG ${dag?.dag_id}`}${status}`;
    const uri = printable(dataset.uri);
    if (start.column === null) return uri;
    return `${uri}  ${column === null ? "(any column)" : paint("bold", printable(column))}`;
  }

  const branchesOf = (place: Place, indent: string) =>
    [...groupBy(hopsAt.get(place.id) ?? [], (hop) => [hop[far].id]).values()]
      .map((hops, at, all) => ({ hops, indent, isLast: at === all.length - 1 }))
      .reverse();

  const lines = [nameOf(start)];
  const drawn = new Set([start.id]);
  const waiting = branchesOf(start, "");
  for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
    const { hops, indent, isLast } = branch;
    const place = hops[0]?.[far] as Place;
    const ways = new Set(hops.flatMap(({ how }) => HOP_WORDS[how] || []));
    const tasks = new Set(
      hops.flatMap((hop) => (hop.task_id ? `${hop.dag_id}.${hop.task_id}` : [])),
    );
    const notes = [
      [...ways].join(", "),
      place.dataset && tasks.size > 0 && `by ${[...tasks].join(", ")}`,
      drawn.has(place.id) && hopsAt.has(place.id) && "(see above)",
    ].filter(Boolean);
    lines.push(
      `${indent}${isLast ? "└─" : "├─"} ${nameOf(place)}  ${paint("dim", notes.join(" "))}`,
    );
    if (drawn.has(place.id)) continue;
    drawn.add(place.id);
    const below = (indent + (isLast ? "   " : "│  ")).slice(0, MAX_INDENT);
    for (const next of branchesOf(place, below)) waiting.push(next);
  }
  return [...lines, ...(lines.length === 1 ? [NOTHING[direction]] : [])].join("\n");
}
