export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** A list or an object that is only its members, with no hidden slot. */
export function isContainer(value: unknown): value is Record<string, unknown> | unknown[] {
  if (Array.isArray(value)) return true;
  if (!isPlainObject(value)) return false;
  return Object.getOwnPropertySymbols(value).length === 0;
}

/**
 * A copy of the lists and plain objects in a value, in which each key of `swaps` gives way to its
 * value. A DAG's literals outlive a try, so a task that sorts one in place must get its own.
 */
export function copyContainers(value: unknown, swaps = new Map<unknown, unknown>()): unknown {
  if (swaps.has(value)) return swaps.get(value);
  if (!isContainer(value)) return value;
  // Spreading makes a `__proto__` key an own field, which can then be assigned to.
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Record<string, unknown>;
  Object.setPrototypeOf(copy, Object.getPrototypeOf(value));
  swaps.set(value, copy);
  for (const key of Object.keys(copy)) copy[key] = copyContainers(copy[key], swaps);
  return copy;
}
