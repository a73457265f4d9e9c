import type { ItemField, StoredItems } from "../plan/task-view.ts";
import { missingValue } from "../refs/missing.ts";
import type { ItemValues } from "../refs/scope.ts";
import type { StoredResult } from "./protocol.ts";
import { decodeValue } from "./values.ts";

const WHY_MISSING: Partial<Record<StoredResult["state"], string>> = {
  success: "it was marked as a success by hand",
  failed: "it failed",
  skipped: "it was skipped",
  upstream_failed: "a task before it failed",
};

/** The value that a task's handle stands for. */
export function readResult(taskId: string, { state, value }: StoredResult): unknown {
  const decode = (encoded: string | null): unknown => {
    if (state === "success" && encoded !== null) return decodeValue(encoded);
    throw missingValue(
      `Task "${taskId}" has no value: ${WHY_MISSING[state] ?? "it has not run to its end"}.`,
    );
  };
  if (typeof value === "string" || value === null) return decode(value);
  return state === "success" ? value.map(decode) : decode(null);
}

/** Each item is decoded when it is read, so that only a task that needs its value misses it. */
export function readItems(taskId: string, field: ItemField, { items }: StoredItems): ItemValues {
  return (
    items?.map(({ state, value }, index) => ({
      state,
      read() {
        if (field === "result") return readResult(`${taskId}[${index}]`, { state, value });
        return field === "input" && value !== null ? decodeValue(value) : value;
      },
    })) ?? null
  );
}
