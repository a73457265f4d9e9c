import type { MillraceError } from "../../errors.ts";
import { didYouMean } from "../../suggest.ts";
import { deltaMembers, momentMembers } from "./date-members.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue, notDefined } from "./errors.ts";
import { repr } from "./print.ts";
import { takes } from "./signature.ts";
import { textMembers } from "./text-members.ts";
import {
  asInteger,
  asText,
  Builtin,
  type Dict,
  entryOf,
  type Found,
  itemsOf,
  kindOf,
  type Members,
  Undefined,
  type Value,
  wrongKind,
} from "./values.ts";

/**
 * A key, an item or a method. Unlike in Jinja, a key wins over a dict's method of the same name,
 * so `params.items` is the param. `called` turns that around.
 */
export function memberOf(target: Value, key: Value, called = false): Found {
  const stored = target instanceof Map ? target.get(key) : undefined;
  if (stored !== undefined && !called) return stored;
  if (typeof key === "bigint" && (typeof target === "string" || Array.isArray(target))) {
    const item = itemsOf(target).at(Number(key));
    if (item !== undefined) return item;
  }
  const members = membersOf(target);
  const member = typeof key === "string" ? entryOf(members, key) : undefined;
  if (typeof member !== "function" && member !== undefined) return member;
  if (member && (called || !(target instanceof Map)))
    return new Builtin(asText(key), { call: member });
  if (stored !== undefined) return stored;
  const known = (): string[] =>
    target instanceof Map && !called
      ? [...target.keys()].filter((name) => typeof name === "string")
      : Object.keys(members);
  return new Undefined(() => noSuchMember(kindOf(target), key, known()));
}

export function noSuchMember(owner: string, key: Value, known: string[]): MillraceError {
  if (typeof key !== "string") return notDefined(`There is no item ${repr(key)} in ${owner}.`);
  return notDefined(`There is no "${key}" in ${owner}.${didYouMean(key, known)}`);
}

function membersOf(target: Value): Members {
  if (typeof target === "string") return textMembers(target);
  if (target instanceof Map) return dictMembers(target);
  if (target instanceof Moment) return momentMembers(target);
  return target instanceof Delta ? deltaMembers(target) : {};
}

function dictMembers(dict: Dict): Members {
  return {
    get: takes("key default?", (key = null, fallback = null) =>
      dict.has(key) ? (dict.get(key) ?? null) : fallback,
    ),
    items: takes("", () => [...dict]),
    keys: takes("", () => [...dict.keys()]),
    values: takes("", () => [...dict.values()]),
  };
}

export function slice(target: Value, bounds: readonly Value[]): Value {
  if (typeof target !== "string" && !Array.isArray(target))
    throw wrongKind("text or a list", target);
  const [start, stop, step = 1] = bounds.map((b) => (b === null ? undefined : asInteger(b)));
  if (step === 0) throw badValue("The step of a slice is zero.", "Use another step.");
  // A backward slice is a forward one of the reversed items, where position n is -1 - n.
  const mirror = (bound?: number): number | undefined =>
    step < 0 && bound !== undefined ? -1 - bound : bound;
  const items = (step < 0 ? itemsOf(target).toReversed() : itemsOf(target))
    .slice(mirror(start), mirror(stop))
    .filter((_, index) => index % step === 0);
  return typeof target === "string" ? items.map(asText).join("") : items;
}
