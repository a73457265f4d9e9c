// Follows a dataset or a column upstream or downstream. These are pure functions of the links.
import type { ColumnOrigin, DatasetRead, DatasetWrite } from "@millrace/core/engine";
import { groupBy } from "../../group-by.ts";
import type { DatasetEdge } from "../../store/queries/datasets.ts";
import { datasetId } from "../../store/queries/record-lineage.ts";
import type { HopKind } from "./hop-words.ts";

/** A dataset, one of its columns, a task or a DAG. */
export interface Place {
  readonly dataset?: string;
  readonly column?: string;
  readonly dag_id?: string;
  readonly task_id?: string;
}

export interface Hop {
  readonly from: Place;
  readonly to: Place;
  readonly how: HopKind;
  readonly link?: Link;
}

export interface Link extends Omit<DatasetEdge, "sources"> {
  readonly sources: readonly string[];
}

export type Direction = "upstream" | "downstream";

export function keyOf({ dataset, column, dag_id, task_id }: Place): string {
  if (dataset === undefined) return `${dag_id} ${task_id ?? ""}`;
  return column === undefined ? dataset : `${dataset}:${column}`;
}

/**
 * Takes the links newest first, and leaves out those that no longer hold: a task's earlier ways of
 * making a dataset, and those of code that is gone, unless one still explains what a dataset holds.
 */
export function currentLinks(all: readonly Link[], isGone: (link: Link) => boolean): Link[] {
  const later = new Map<string, { version: number; items: Set<number>; sources: Set<string> }>();
  const written = new Set<string>();
  const lastVersions = new Map<string, number>();
  return all.filter((link) => {
    const { role, dataset, dag_id, task_id, version, map_index } = link;
    const key = `${role} ${dataset} ${dag_id} ${task_id}`;
    const isLastWrite = role === "write" && !written.has(dataset);
    if (role === "write") written.add(dataset);
    const task = `${dag_id} ${task_id}`;
    // A try that failed may not have come to all that its code touches.
    if (!link.has_failed && !lastVersions.has(task)) lastVersions.set(task, version);
    const isOutdated = isGone(link) || (lastVersions.get(task) ?? version) !== version;
    if (isOutdated && !isLastWrite) return false;
    const seen = later.get(key) ?? { version, items: new Set(), sources: new Set() };
    later.set(key, seen);
    const sources = link.sources.join();
    if (seen.version !== version || seen.items.has(map_index) || seen.sources.has(sources))
      return false;
    seen.items.add(map_index);
    seen.sources.add(sources);
    return true;
  });
}

const taskOf = ({ dag_id, task_id }: Link): Place => ({ dag_id, task_id });

/** A task stands in the graph only where no dataset lies on its other side. */
export function datasetHops(
  links: readonly Link[],
  assets: readonly { dataset: string; dag_id: string; role: "producer" | "consumer" }[],
): Hop[] {
  const readKey = ({ dag_id, task_id }: Link, dataset: string) => `${dag_id} ${task_id} ${dataset}`;
  const passedOn = new Set(links.flatMap((link) => link.sources.map((id) => readKey(link, id))));
  const ofLinks = links.flatMap((link): Hop[] => {
    const own = { dataset: link.dataset };
    if (link.role === "read")
      return passedOn.has(readKey(link, link.dataset))
        ? []
        : [{ from: own, to: taskOf(link), how: "read", link }];
    if (link.sources.length === 0) return [{ from: taskOf(link), to: own, how: "write", link }];
    return link.sources.map((dataset) => ({ from: { dataset }, to: own, how: "rows", link }));
  });
  const ofAssets = assets.map(
    ({ dataset, dag_id, role }): Hop =>
      role === "producer"
        ? { from: { dag_id }, to: { dataset }, how: "update" }
        : { from: { dataset }, to: { dag_id }, how: "start" },
  );
  return [...ofLinks, ...ofAssets];
}

type Next = (place: Place) => readonly Hop[];

export function nextDatasets(hops: readonly Hop[], direction: Direction): Next {
  const near = direction === "upstream" ? "to" : "from";
  const byPlace = groupBy(hops, (hop) => [keyOf(hop[near])]);
  return (place) => byPlace.get(keyOf(place)) ?? [];
}

/** A place with no column stands for any or all of its dataset's columns. */
export function nextColumns(
  links: readonly Link[],
  details: ReadonlyMap<number, DatasetRead>,
  direction: Direction,
): Next {
  const known = links.filter(({ id }) => details.has(id));
  const writes = known.filter(({ role }) => role === "write");
  const writeOf = (link: Link) => details.get(link.id) as DatasetWrite;
  if (direction === "upstream") {
    const writers = groupBy(writes, ({ dataset }) => [dataset]);
    return (to) => (writers.get(to.dataset) ?? []).flatMap((link) => into(to, link, writeOf(link)));
  }
  const users = groupBy(writes, ({ sources }) => sources);
  const readers = groupBy(known, ({ role, dataset }) => (role === "read" ? [dataset] : []));
  return (from) => {
    const hops = (users.get(from.dataset) ?? []).flatMap((link) =>
      outOf(from, link, writeOf(link)),
    );
    const passing = new Set(hops.map(({ link }) => link && keyOf(taskOf(link))));
    const reads = (readers.get(from.dataset) ?? []).filter((link) => {
      const { columns } = details.get(link.id) as DatasetRead;
      const mayUse = columns.length === 0 || columns.some(({ name }) => name === from.column);
      return !passing.has(keyOf(taskOf(link))) && (from.column === undefined || mayUse);
    });
    return [...hops, ...reads.map((link): Hop => ({ from, to: taskOf(link), how: "read", link }))];
  };
}

function placeOf(origin: ColumnOrigin<unknown>): Place {
  return { dataset: datasetId(origin), column: origin.column };
}

/** Gives the ways in which one write made a column. */
function into(to: Place, link: Link, write: DatasetWrite): Hop[] {
  const hop = (from: Place, how: Hop["how"]): Hop => ({ from, to, how, link });
  const fromSources = (how: Hop["how"], alone: Hop["how"], column?: string): Hop[] =>
    link.sources.length === 0
      ? [hop(taskOf(link), alone)]
      : link.sources.map((dataset) => hop({ dataset, column }, how));
  if (write.isCopy) return fromSources("copy", "write", to.column);
  if (to.column === undefined) return fromSources("rows", "write");

  const column = write.columns.find(({ name }) => name === to.column);
  if (!column && write.columns.length > 0 && !write.isOpaque) return [];
  const direct = (column?.origins ?? []).map((origin) => hop(placeOf(origin), origin.how));
  if (write.isOpaque || !column || column.isOpaque) direct.push(...fromSources("opaque", "opaque"));
  if (direct.length === 0) direct.push(hop(taskOf(link), "constant"));
  return [...direct, ...write.influences.map((origin) => hop(placeOf(origin), origin.how))];
}

/** Gives what a column of one of its sources bears on in one write. */
function outOf(from: Place, link: Link, write: DatasetWrite): Hop[] {
  const hop = (how: Hop["how"], column?: string): Hop => {
    return { from, to: { dataset: link.dataset, column }, how, link };
  };
  if (write.isCopy) return [hop("copy", from.column)];
  if (from.column === undefined) return [hop("rows")];

  const isThis = (origin: ColumnOrigin<unknown>): boolean =>
    origin.column === from.column && datasetId(origin) === from.dataset;
  const isOpaque = write.isOpaque || write.columns.length === 0;
  const ofColumns = write.columns.flatMap((column) => {
    const known = column.origins.filter(isThis).map(({ how }) => hop(how, column.name));
    return known.length === 0 && column.isOpaque && !isOpaque
      ? [hop("opaque", column.name)]
      : known;
  });
  const ofRows = write.influences.filter(isThis).map(({ how }) => hop(how));
  return [...ofColumns, ...ofRows, ...(isOpaque ? [hop("opaque")] : [])];
}

/** Gives all hops that lead on from a place, the nearest first. It passes each place once. */
export function walk(start: Place, next: Next, direction: Direction): Hop[] {
  const far = direction === "upstream" ? "from" : "to";
  const places = new Map([[keyOf(start), start]]);
  const hops = new Map<string, Hop>();
  for (const place of places.values()) {
    for (const hop of next(place)) {
      const { from, to, how, link } = hop;
      hops.set(`${keyOf(from)} ${keyOf(to)} ${how} ${link?.dag_id} ${link?.task_id}`, hop);
      places.set(keyOf(hop[far]), hop[far]);
    }
  }
  return [...hops.values()];
}
