import { refusal } from "../errors.ts";
import { eachSlot } from "./each.ts";
import { type Need, refSourceOf } from "./ref.ts";
import type { Scope } from "./scope.ts";

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

function isContainer(value: unknown): value is Record<string, unknown> | unknown[] {
  return Array.isArray(value) || isPlainObject(value);
}

function* handlesIn(value: unknown, seen = new Set<unknown>()): Generator<readonly Need[]> {
  const source = refSourceOf(value);
  if (source) yield source.needs;
  else if (eachSlot.read(value)) {
    throw refusal(
      "dag/nested-each",
      "`each` stands inside another value.",
      "Put it at the top level of the inputs or options: { city: each(cities) }.",
    );
  } else if (isContainer(value) && !seen.has(value)) {
    seen.add(value);
    for (const member of Object.values(value)) {
      if (typeof member === "object") yield* handlesIn(member, seen);
    }
  }
}

/** The needs of every handle in a value, at any depth of lists and plain objects. */
export function needsOf(value: unknown): Need[] {
  return [...handlesIn(value)].flat();
}

/** The value with every handle replaced. Parts without a handle are passed on as they are. */
export async function resolveValue(value: unknown, scope: Scope): Promise<unknown> {
  const source = refSourceOf(value);
  if (source) return source.resolve(scope);
  if (!isContainer(value) || handlesIn(value).next().done) return value;
  const members = await Promise.all(Object.values(value).map((part) => resolveValue(part, scope)));
  if (Array.isArray(value)) return members;
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, members[index]]));
}
