import type { GraphView } from "../views/versions.ts";

/** The graph as Mermaid text. Nodes are numbered, since a task's id may be one of Mermaid's own words. */
export function mermaid(tasks: GraphView): string {
  const nodes = new Map(tasks.map((task, index) => [task.task_id, `t${index}`]));
  const groups = [
    ...new Set(
      tasks.flatMap(
        ({ group }) =>
          group?.split(".").map((_part, depth, parts) => parts.slice(0, depth + 1).join(".")) ?? [],
      ),
    ),
  ];

  const contents = (group: string | null): string[] => [
    ...tasks
      .filter((task) => task.group === group)
      .map((task) => `${nodes.get(task.task_id)}${shape(task)}`),
    ...groups
      .filter(
        (inner) => (inner.includes(".") ? inner.slice(0, inner.lastIndexOf(".")) : null) === group,
      )
      .flatMap((inner) => [
        `subgraph g${groups.indexOf(inner)}[${quoted(inner)}]`,
        ...contents(inner).map((line) => `  ${line}`),
        "end",
      ]),
  ];
  const edges = tasks.flatMap(({ task_id, upstream }) =>
    upstream.map(
      ({ task_id: parent, labels }) =>
        `${nodes.get(parent)} -->${labels.length > 0 ? `|${quoted(labels.join(", "))}|` : ""} ${nodes.get(task_id)}`,
    ),
  );
  const junctions = tasks.flatMap(({ task_id, junctions_above = [], junctions_below = [] }) => [
    ...junctions_above.map((junction) => `j${junction} --> ${nodes.get(task_id)}`),
    ...junctions_below.map((junction) => `${nodes.get(task_id)} --- j${junction}((" "))`),
  ]);
  return [
    "flowchart LR",
    ...[...contents(null), ...edges, ...junctions].map((line) => `  ${line}`),
  ].join("\n");
}

function shape({ task_id: id, kind, is_mapped }: GraphView[number]): string {
  if (kind === "branch") return `{${quoted(id)}}`;
  if (is_mapped) return `[[${quoted(id)}]]`;
  return kind === "sensor" ? `([${quoted(id)}])` : `[${quoted(id)}]`;
}

function quoted(text: string): string {
  return `"${text.replace(/[^\p{L}\p{N}\p{M} _.,-]/gu, (sign) => `#${sign.codePointAt(0)};`)}"`;
}
