// The planner sees a task as its states, and the tasks after it see its value.
import { type ErrorRecord, refusal } from "../errors.ts";
import { formatBytes, limits } from "../limits.ts";
import type { TaskState } from "./states.ts";

/** A task as a whole, as the store or `runDag` keeps it. */
interface TaskRecord {
  readonly state: TaskState;
  /** How many items it was expanded into. Null unless it is mapped and has been expanded. */
  readonly width: number | null;
}

/** What the planner needs to know of one task in one run. */
export interface TaskView {
  readonly state: TaskState;
  /** For an expanded task, the states that occur among its items. Each counts as a parent. */
  readonly itemStates?: readonly TaskState[];
  /** The labels that a branch chose. */
  readonly chosen?: readonly string[] | null;
}
export type TaskViews = ReadonlyMap<string, TaskView>;

/** An item counts from the moment it ends, while the rest of its map may still be running. */
export async function taskViewOf(
  { state, width, chosen }: TaskRecord & Pick<TaskView, "chosen">,
  readItemStates: () => readonly TaskState[] | Promise<readonly TaskState[]>,
): Promise<TaskView> {
  if (width === null) return { state, chosen };
  return { state, itemStates: width > 0 ? await readItemStates() : [] };
}

/** The states with which a task counts among the parents of another. */
export function statesAsParent(view: TaskView | undefined): readonly TaskState[] {
  return view?.itemStates?.length ? view.itemStates : [view?.state ?? "pending"];
}

export interface StoredResult {
  readonly state: TaskState;
  /** The value is encoded. A mapped task has one for each item that was not skipped. */
  readonly value: string | readonly (string | null)[] | null;
}

/** The results of a map's items that succeeded. They are measured before they are read. */
interface ItemResults {
  readonly bytes: number;
  /** Gives them in the items' order. */
  read(): (string | null)[] | Promise<(string | null)[]>;
}

/** Only a task that has succeeded has a value, so a map has none until its last item has ended. */
export async function resultOf(
  taskId: string,
  { state, width, result }: TaskRecord & { readonly result: string | null },
  itemResults: () => ItemResults | Promise<ItemResults>,
): Promise<StoredResult> {
  if (state !== "success") return { state, value: null };
  if (width === null) return { state, value: result };
  const items = await itemResults();
  if (items.bytes <= limits.mapResultsBytes) return { state, value: await items.read() };
  throw tooLargeToRead(taskId, items.bytes);
}

/** What a task can ask of each item of a map: its encoded result or input, or its error's message. */
export const itemFields = ["result", "input", "error"] as const;
export type ItemField = (typeof itemFields)[number];

export interface StoredItems {
  readonly state: TaskState;
  /** One for each index, whatever its state. This is null until the task has been expanded. */
  readonly items: readonly { readonly state: TaskState; readonly value: string | null }[] | null;
}

/** A wide map can fail in every item, so only the start of each message is passed on. */
export function briefError({ message }: ErrorRecord): string {
  return message.slice(0, 500);
}

export function tooLargeToRead(taskId: string, bytes: number): Error {
  return refusal(
    "map/results-too-large",
    `The results of task "${taskId}" take ${formatBytes(bytes)} together, over the map results limit of ${formatBytes(limits.mapResultsBytes)}.`,
    "Have each item write its data to `ctx.file(name)` and return that path. To wait for the map without reading it, use `after`.",
  );
}
