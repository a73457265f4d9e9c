// Handles that read a map, or a mapped group, item by item.
import { isFailure, isFinal } from "../plan/states.ts";
import { isMissing, missingValue } from "./missing.ts";
import { createRef, type Need, type Ref } from "./ref.ts";
import { needsOf, resolveValue } from "./resolve.ts";
import type { ItemValues, Scope } from "./scope.ts";

/** What became of each item of a map. `index` is its position, and `input` what `each` gave it. */
export interface Outcomes<T, Input> {
  succeeded: { index: number; input: Input; value: T }[];
  /** `taskId` names the task that failed, and `error` is the start of its message. */
  failed: { index: number; input: Input; taskId: string; error: string }[];
  skipped: { index: number; input: Input }[];
}

/**
 * A task that reads a map through one of these runs once all items have ended, however they did.
 * Like `.or`, they declare that a failed item need not fail the run.
 */
export interface Items<T, Input> {
  /** The results of the items that succeeded, in order. There is none if some failed and none succeeded. */
  succeeded(): Ref<T[]>;
  /** All items, sorted by how they ended. */
  outcomes(): Ref<Outcomes<T, Input>>;
}

interface ItemSource {
  /** The map, or the head of the mapped group. Its items hold the inputs. */
  readonly id: string;
  /** What one item gives: a handle, or handles within plain data. */
  readonly value: unknown;
  /** The tasks that have one item for each input. */
  hasItems(this: void, taskId: string): boolean;
  /** Lists these tasks and those of the same group before them, the nearest first. */
  withAncestors(taskIds: readonly string[]): readonly string[];
}

type Ending =
  | { readonly kind: "succeeded"; readonly value: unknown }
  | { readonly kind: "failed" | "skipped"; readonly missing: unknown };

/** The list of all items' values, as a mapped task's handle gives it. */
export function allItems(source: ItemSource): Ref<unknown[]> {
  return itemsRef(source, "all", (endings) => {
    const values = valuesOf(endings);
    const first = (kind: Ending["kind"]) => endings.find((ending) => ending.kind === kind);
    const gap = first("failed") ?? (values.length === 0 ? first("skipped") : undefined);
    if (gap && gap.kind !== "succeeded") throw gap.missing;
    return values;
  });
}

export function itemReaders(source: ItemSource): Items<unknown, unknown> {
  return {
    succeeded: () =>
      itemsRef(source, "succeeded", (endings) => {
        const values = valuesOf(endings);
        // When all fail, the cause is seldom the items, and an empty list could wipe a table.
        if (values.length > 0 || !endings.some(({ kind }) => kind === "failed")) return values;
        throw missingValue(`No item of "${source.id}" succeeded.`);
      }),
    outcomes: () =>
      itemsRef(source, "succeeded", (endings, scope) => outcomesOf(source, endings, scope)),
  };
}

function itemsRef<T>(
  source: ItemSource,
  items: "all" | "succeeded",
  summarise: (endings: readonly Ending[], scope: Scope) => T | Promise<T>,
): Ref<T> {
  const needs = needsOf(source.value).flatMap((need): Need[] => {
    if (need.kind === "item" && need.group === source.id) return [];
    if (need.kind !== "task" || !source.hasItems(need.taskId)) return [need];
    return [{ ...need, items, optional: need.optional || items === "succeeded" }];
  });
  return createRef({
    needs,
    resolve: async (scope) => summarise(await readEndings(source, scope), scope),
  });
}

function tasksRead({ value, hasItems }: ItemSource): string[] {
  const taskIds = needsOf(value).flatMap((need) => ("taskId" in need ? need.taskId : []));
  return [...new Set(taskIds)].filter(hasItems);
}

async function readEndings(source: ItemSource, scope: Scope): Promise<Ending[]> {
  const results = new Map<string, NonNullable<ItemValues>>();
  for (const taskId of tasksRead(source)) {
    const items = await scope.items(taskId, "result");
    if (items) results.set(taskId, items);
    else {
      // This throws why there are no items, unless a test has stubbed the whole list.
      const stub = await scope.result(taskId);
      return [stub].flat().map((value) => ({ kind: "succeeded", value }));
    }
  }
  const usesInputs = needsOf(source.value).some((need) => need.kind === "item");
  const inputs = usesInputs ? await scope.items(source.id, "input") : null;

  const endings: Ending[] = [];
  for (const index of ([...results.values()][0] ?? []).keys()) {
    const states = [...results.values()].map((items) => items[index]?.state ?? "pending");
    if (!states.every(isFinal))
      throw missingValue(`Item ${index} of "${source.id}" has not run to its end.`);
    const result = async (taskId: string): Promise<unknown> => {
      const item = (results.get(taskId) ?? (taskId === source.id ? inputs : null))?.[index];
      return item ? item.read() : scope.result(taskId);
    };
    try {
      const value = await resolveValue(source.value, { ...scope, result });
      endings.push({ kind: "succeeded", value });
    } catch (missing) {
      if (!isMissing(missing) || states.every((state) => state === "success")) throw missing;
      endings.push({ kind: states.some(isFailure) ? "failed" : "skipped", missing });
    }
  }
  return endings;
}

function valuesOf(endings: readonly Ending[]): unknown[] {
  return endings.flatMap((ending) => (ending.kind === "succeeded" ? [ending.value] : []));
}

async function outcomesOf(
  source: ItemSource,
  endings: readonly Ending[],
  scope: Scope,
): Promise<Outcomes<unknown, unknown>> {
  const inputs = await scope.items(source.id, "input");
  const read = tasksRead(source);
  const errors: [string, ItemValues][] = [];
  if (endings.some(({ kind }) => kind === "failed")) {
    for (const taskId of source.withAncestors(read))
      errors.push([taskId, await scope.items(taskId, "error")]);
  }
  const causeOf = (index: number): { taskId: string; error: string } => {
    const [taskId, items] = errors.find(([, all]) => all?.[index]?.state === "failed") ?? [];
    if (!taskId) return { taskId: read[0] ?? source.id, error: "A task before it failed." };
    const error = items?.[index]?.read() as string | null;
    return { taskId, error: error ?? "It was marked as failed." };
  };

  const outcomes: Outcomes<unknown, unknown> = { succeeded: [], failed: [], skipped: [] };
  for (const [index, ending] of endings.entries()) {
    const item = { index, input: inputs?.[index]?.read() };
    if (ending.kind === "succeeded") outcomes.succeeded.push({ ...item, value: ending.value });
    else if (ending.kind === "failed") outcomes.failed.push({ ...item, ...causeOf(index) });
    else outcomes.skipped.push(item);
  }
  return outcomes;
}
