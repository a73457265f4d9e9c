import { Delta, Moment } from "./dates.ts";
import { badValue } from "./errors.ts";
import { asText, isNumber, itemsOf, kindOf, type Value } from "./values.ts";

type Point = number | bigint | string;

/** Both values as points on one scale, if they have one in common. */
function points(a: Value, b: Value): [Point, Point] | undefined {
  if ((isNumber(a) && isNumber(b)) || (typeof a === "string" && typeof b === "string")) {
    return [a, b];
  }
  if (typeof a === "boolean") return points(BigInt(a), b);
  if (typeof b === "boolean") return points(a, BigInt(b));
  if (a instanceof Delta && b instanceof Delta) return [a.totalMs, b.totalMs];
  if (a instanceof Moment && b instanceof Moment && kindOf(a) === kindOf(b)) return [a.ms, b.ms];
  return undefined;
}

function order(a: Value, b: Value): number | undefined {
  const pair = points(a, b);
  if (!pair) return undefined;
  const [left, right] = pair;
  if (left < right) return -1;
  if (left > right) return 1;
  return left >= right ? 0 : Number.NaN;
}

export function equals(a: Value, b: Value): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => equals(item, b[index] ?? null));
  }
  if (a instanceof Map && b instanceof Map) {
    return a.size === b.size && [...a].every(([k, v]) => b.has(k) && equals(v, b.get(k) ?? null));
  }
  return a === b || order(a, b) === 0;
}

export function compare(a: Value, b: Value): number {
  if (Array.isArray(a) && Array.isArray(b)) {
    const index = a.findIndex((item, i) => i < b.length && !equals(item, b[i] ?? null));
    return index === -1 ? a.length - b.length : compare(a[index] ?? null, b[index] ?? null);
  }
  const result = order(a, b);
  if (result !== undefined) return result;
  throw badValue(`Cannot compare ${kindOf(a)} with ${kindOf(b)}.`);
}

export function contains(container: Value, item: Value): boolean {
  if (typeof container === "string") return container.includes(asText(item));
  if (container instanceof Map) return container.has(item);
  return itemsOf(container).some((member) => equals(member, item));
}
