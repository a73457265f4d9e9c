import { hiddenField } from "../brand.ts";
import type { TaskContext } from "../context/context.ts";
import type { Json } from "../json.ts";
import { isPlainObject } from "./plain-data.ts";

/** Lets an opaque value, such as SQL, say how it appears among a task's resolved options. */
export const displayField = hiddenField<(ctx: TaskContext) => unknown>("display");

const MAX_DEPTH = 32;
const MAX_NODES = 100_000;
/** A value can hold one long text many times over, at no cost until it is shown. */
const MAX_LENGTH = 16 * 1024 * 1024;

/**
 * A value as JSON for people to read: dates in ISO form, big integers as text, maps as pairs.
 * Text is never cut here, since a secret that was cut can no longer be masked.
 */
export function toDisplay(root: unknown, maxItems = Infinity): Json {
  let nodesLeft = MAX_NODES;
  let lengthLeft = MAX_LENGTH;
  const ancestors = new Set<unknown>();
  const whole = (text: string): string => {
    lengthLeft -= text.length;
    return lengthLeft < 0 ? "[…]" : text;
  };

  const show = (value: unknown): Json => {
    nodesLeft--;
    if (value === undefined || value === null) return null;
    if (typeof value === "boolean") return value;
    if (typeof value === "string") return whole(value);
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (typeof value === "bigint") return lengthLeft < 0 ? "[…]" : whole(value.toString());
    if (typeof value !== "object") return `[${typeof value}]`;
    if (value instanceof Date) return value.toJSON();
    if (value instanceof URL) return whole(value.href);
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    if (ancestors.has(value)) return "[circular]";
    if (ancestors.size === MAX_DEPTH || nodesLeft < 0) return "[…]";
    ancestors.add(value);
    const shown = showMembers(value);
    ancestors.delete(value);
    return shown;
  };

  const showMembers = (value: object): Json => {
    if (isPlainObject(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, field]) => [whole(key), show(field)]),
      );
    }
    if (!(Array.isArray(value) || value instanceof Map || value instanceof Set)) {
      return `[${value.constructor?.name ?? "object"}]`;
    }
    const items: unknown[] = Array.isArray(value) ? value : [...value];
    const shown: Json[] = [];
    for (const item of items) {
      if (shown.length === maxItems || nodesLeft < 0) {
        return [...shown, `[${items.length - shown.length} more]`];
      }
      shown.push(show(item));
    }
    return shown;
  };

  return show(root);
}

const MAX_OPTION_ITEMS = 20;

export async function displayOptions(
  options: Record<string, unknown>,
  ctx: TaskContext,
): Promise<Json> {
  const entries: [string, unknown][] = [];
  for (const [name, value] of Object.entries(options)) {
    const display = displayField.read(value);
    entries.push([name, display ? await display(ctx) : value]);
  }
  return toDisplay(Object.fromEntries(entries), MAX_OPTION_ITEMS);
}
