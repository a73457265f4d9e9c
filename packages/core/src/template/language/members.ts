import { didYouMean } from "../../suggest.ts";
import { deltaMembers, type Members, momentMembers } from "./date-members.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue, notDefined } from "./errors.ts";
import { braceFormat, zeroFill } from "./format.ts";
import { checkSize } from "./limits.ts";
import { repr } from "./print.ts";
import { takes } from "./signature.ts";
import {
  asInteger,
  asText,
  Builtin,
  type Dict,
  entryOf,
  type Found,
  itemsOf,
  kindOf,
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

export function noSuchMember(
  owner: string,
  key: Value,
  known: string[],
): ReturnType<typeof notDefined> {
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

function textMembers(text: string): Members {
  const anyOf = (affix: Value | undefined): string[] =>
    Array.isArray(affix) ? affix.map(asText) : [asText(affix)];
  return {
    upper: takes("", () => text.toUpperCase()),
    lower: takes("", () => text.toLowerCase()),
    strip: takes("chars?", (characters) => strip(text, characters, "both")),
    lstrip: takes("chars?", (characters) => strip(text, characters, "left")),
    rstrip: takes("chars?", (characters) => strip(text, characters, "right")),
    startswith: takes("prefix", (affix) => anyOf(affix).some((one) => text.startsWith(one))),
    endswith: takes("suffix", (affix) => anyOf(affix).some((one) => text.endsWith(one))),
    replace: takes("old new count?", (old, next, count) => replace(text, old, next, count)),
    split: takes("sep? maxsplit?", (separator = null, most = -1n) =>
      split(text, separator, asInteger(most)),
    ),
    rsplit: takes("sep maxsplit?", (separator, most = -1n) =>
      split(mirrored(text), mirrored(asText(separator)), asInteger(most))
        .map(mirrored)
        .reverse(),
    ),
    removeprefix: takes("prefix", (affix) =>
      text.startsWith(asText(affix)) ? text.slice(asText(affix).length) : text,
    ),
    removesuffix: takes("suffix", (affix) =>
      text.endsWith(asText(affix)) ? text.slice(0, text.length - asText(affix).length) : text,
    ),
    join: takes("items", (items) => join(itemsOf(items).map(asText), text)),
    zfill: takes("width", (width) => zeroFill(text, asInteger(width))),
    format: (args) => braceFormat(text, args),
  };
}

const mirrored = (text: string): string => Array.from(text).reverse().join("");

export function join(parts: readonly string[], separator: string): string {
  checkSize(parts.reduce((size, part) => size + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

export function replace(text: string, old?: Value, next?: Value, count: Value = -1n): string {
  if (old === "") throw badValue("The text to replace is empty.", "Name the text to replace.");
  return join(split(text, asText(old), asInteger(count)), asText(next));
}

function split(text: string, separator: Value, most: number): string[] {
  if (separator === "") throw badValue("The separator is empty.", "Use `| list` for characters.");
  if (separator === null) {
    const words = [...text.matchAll(/\S+/g)];
    const rest = most < 0 ? undefined : words[most];
    const kept = (rest ? words.slice(0, most) : words).map(([word]) => word);
    return rest ? [...kept, text.slice(rest.index)] : kept;
  }
  const parts = text.split(asText(separator));
  if (most < 0 || parts.length <= most) return parts;
  return [...parts.slice(0, most), parts.slice(most).join(asText(separator))];
}

export function strip(
  text: string,
  chars: Value | undefined,
  side: "left" | "right" | "both",
): string {
  const unwanted = chars == null ? undefined : new Set(asText(chars));
  const isKept = (character: string): boolean =>
    unwanted ? !unwanted.has(character) : /\S/.test(character);
  const all = Array.from(text);
  const start = side === "right" ? 0 : all.findIndex(isKept);
  const end = side === "left" ? all.length : all.findLastIndex(isKept) + 1;
  return start === -1 ? "" : all.slice(start, end).join("");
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
