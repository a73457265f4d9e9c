import { badValue } from "./errors.ts";
import { braceFormat, zeroFill } from "./format.ts";
import { checkSize } from "./limits.ts";
import { takes } from "./signature.ts";
import { asInteger, asText, itemsOf, type Members, type Value } from "./values.ts";

export function textMembers(text: string): Members {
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
