import { didYouMean } from "../../suggest.ts";
import { compare, equals } from "./compare.ts";
import { dateStamps } from "./dates.ts";
import { badSyntax, badValue } from "./errors.ts";
import { percentFormat, toFixed } from "./format.ts";
import { checkSize } from "./limits.ts";
import { memberOf, slice } from "./members.ts";
import { checkDigits, operate } from "./operators.ts";
import { print, repr, toJson } from "./print.ts";
import { takes } from "./signature.ts";
import type { Arguments } from "./syntax.ts";
import { join, replace, strip } from "./text-members.ts";
import {
  asInteger,
  asMoment,
  asNumber,
  asText,
  defined,
  entryOf,
  type Found,
  Identifier,
  isNumber,
  isTruthy,
  itemsOf,
  orElse,
  sizeOf,
  Undefined,
  type Value,
  wrongKind,
} from "./values.ts";

/** Filters and tests alike. */
type Filter = (subject: Found, args: Arguments<Value>) => Found;
type Run = (value: Value, ...args: (Value | undefined)[]) => Found;

function filter(parameters: string, run: Run): Filter {
  return (subject, args) => takes(parameters, (...given) => run(defined(subject), ...given))(args);
}

const fallBack: Filter = (subject, args) =>
  takes("default_value? boolean?", (fallback = "", whenFalse = false) =>
    subject instanceof Undefined || (isTruthy(whenFalse) && !isTruthy(subject))
      ? fallback
      : subject,
  )(args);

const length = filter("", (value) => BigInt(itemsOf(value).length));

const extreme = (greatest: boolean): Filter =>
  filter("case_sensitive? attribute?", (value, exactCase, path) =>
    memberOf(sort(value, greatest, exactCase, path), 0n),
  );

const FILTERS: Readonly<Record<string, Filter>> = {
  ...Object.fromEntries(
    Object.entries(dateStamps).map(([name, stamp]) => [
      name,
      filter("", (v) => stamp(asMoment(v))),
    ]),
  ),
  default: fallBack,
  d: fallBack,
  id: filter("", (name) => new Identifier(Array.isArray(name) ? name.map(asText) : [asText(name)])),
  safe: filter("", (value) => value),

  string: filter("", print),
  upper: filter("", (value) => print(value).toUpperCase()),
  lower: filter("", (value) => print(value).toLowerCase()),
  capitalize: filter("", (value) => capitalize(print(value))),
  title: filter("", (value) => print(value).replace(/[^-\s({[<]+/g, capitalize)),
  trim: filter("chars?", (value, characters) => strip(print(value), characters, "both")),
  replace: filter("old new count?", (value, old = "", next = "", count) =>
    replace(print(value), print(old), print(next), count),
  ),
  format: (subject, args) => percentFormat(print(defined(subject)), args.positional),
  urlencode: filter("", urlEncode),
  tojson: filter("indent?", (value, indent) =>
    toJson(value, indent == null ? undefined : asInteger(indent)),
  ),

  int: filter("default?", toInteger),
  float: filter("default?", (value, fallback) => toFloat(value) ?? notANumber(value, fallback)),
  abs: filter("", (value) =>
    typeof value === "bigint" ? (value < 0n ? -value : value) : Math.abs(asNumber(value)),
  ),
  round: filter("precision? method?", round),

  length,
  count: length,
  list: filter("", itemsOf),
  first: filter("", (value) => memberOf(itemsOf(value), 0n)),
  last: filter("", (value) => memberOf(itemsOf(value), -1n)),
  reverse: filter("", (value) => slice(value, [null, null, -1n])),
  join: filter("d? attribute?", (value, separator = "", attribute) =>
    join(pluck(value, attribute).map(print), print(separator)),
  ),
  sum: filter("attribute?", (value, attribute) =>
    pluck(value, attribute).reduce((sum, item) => operate("+", sum, item), 0n),
  ),
  sort: filter("reverse? case_sensitive? attribute?", sort),
  min: extreme(false),
  max: extreme(true),
  unique: filter("", unique),
  map: (subject, args) => map(defined(subject), args),
  select: selection(true, false),
  reject: selection(false, false),
  selectattr: selection(true, true),
  rejectattr: selection(false, true),
};

const comparison = (operator: string): Filter =>
  filter("other", (value, other = null) => operate(operator, value, other));
const divides = (value: Value, by: Value): boolean => !isTruthy(operate("%", value, by));

const TESTS: Readonly<Record<string, Filter>> = {
  defined: (subject) => !(subject instanceof Undefined),
  undefined: (subject) => subject instanceof Undefined,
  none: filter("", (value) => value === null),
  true: filter("", (value) => value === true),
  false: filter("", (value) => value === false),
  boolean: filter("", (value) => typeof value === "boolean"),
  string: filter("", (value) => typeof value === "string"),
  number: filter("", isNumber),
  integer: filter("", (value) => typeof value === "bigint"),
  float: filter("", (value) => typeof value === "number"),
  mapping: filter("", (value) => value instanceof Map),
  iterable: filter("", (v) => typeof v === "string" || Array.isArray(v) || v instanceof Map),
  even: filter("", (value) => divides(value, 2n)),
  odd: filter("", (value) => equals(operate("%", value, 2n), 1n)),
  divisibleby: filter("num", (value, by = null) => divides(value, by)),
  ...Object.fromEntries(
    ["in", "==", "!=", "<", "<=", ">", ">="].map((operator) => [operator, comparison(operator)]),
  ),
  eq: comparison("=="),
  equalto: comparison("=="),
  ne: comparison("!="),
  lt: comparison("<"),
  le: comparison("<="),
  gt: comparison(">"),
  ge: comparison(">="),
};

export function filterNamed(kind: "filter" | "test", name: string): Filter {
  const table = kind === "filter" ? FILTERS : TESTS;
  const found = entryOf(table, name);
  if (found) return found;
  const known = Object.keys(table).sort();
  throw badSyntax(
    `There is no ${kind} "${name}".${didYouMean(name, known)}`,
    `Use one of: ${known.join(", ")}.`,
  );
}

function capitalize(text: string): string {
  return text.toLowerCase().replace(/^./su, (first) => first.toUpperCase());
}

function urlEncode(value: Value): string {
  if (value instanceof Map) {
    const inQuery = (part: Value): string =>
      urlEncode(print(part)).replaceAll("/", "%2F").replaceAll("%20", "+");
    return [...value].map((pair) => pair.map(inQuery).join("=")).join("&");
  }
  return print(value).replace(/[^\w.~/-]+/g, (text) =>
    Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );
}

function toFloat(value: Value): number | undefined {
  if (isNumber(value) || typeof value === "boolean") return Number(value);
  const isDecimal =
    typeof value === "string" && /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(value.trim());
  return isDecimal ? Number(value) : undefined;
}

function toInteger(value: Value, fallback?: Value): Value {
  if (typeof value === "bigint") return value;
  if (typeof value === "string" && /^[-+]?\d+$/.test(value.trim())) {
    checkDigits(value.length);
    return BigInt(value);
  }
  const float = toFloat(value) ?? Number.NaN;
  return Number.isFinite(float) ? BigInt(Math.trunc(float)) : notANumber(value, fallback);
}

/** Jinja answers 0 here, which would turn a typo into a wrong result. */
function notANumber(value: Value, fallback: Value | undefined): Value {
  if (fallback !== undefined) return fallback;
  throw badValue(`${repr(value)} is not a number.`, "Correct it, or give a fallback: `| int(0)`.");
}

function round(value: Value, precision: Value = 0n, method: Value = "common"): Value {
  const decimals = asInteger(precision);
  if (method === "common") {
    const rounded = Number(toFixed(asNumber(value), decimals));
    return typeof value === "bigint" ? value : rounded;
  }
  if (method !== "ceil" && method !== "floor") throw wrongKind("common, ceil or floor", method);
  // Python rounds to an integer here, and adding 0 likewise takes the sign off a zero.
  return (Math[method](asNumber(value) * 10 ** decimals) + 0) / 10 ** decimals;
}

function attributeOf(item: Value, path: Value | undefined): Found {
  if (path === undefined) return item;
  const keys = typeof path === "string" ? path.split(".") : [path];
  return keys.reduce<Found>((found, key) => memberOf(defined(found), key), item);
}

function pluck(items: Value, path: Value | undefined): Value[] {
  return itemsOf(items).map((item) => defined(attributeOf(item, path)));
}

const folded = (value: Value): Value => (typeof value === "string" ? value.toLowerCase() : value);

function sort(
  items: Value,
  reverse: Value = false,
  exactCase: Value = false,
  path?: Value,
): Value[] {
  const keyed = itemsOf(items).map((item) => {
    const key = defined(attributeOf(item, path));
    return { item, key: isTruthy(exactCase) ? key : folded(key) };
  });
  const direction = isTruthy(reverse) ? -1 : 1;
  return keyed.sort((a, b) => direction * compare(a.key, b.key)).map(({ item }) => item);
}

function unique(items: Value): Value[] {
  const seen = new Set<string>();
  // 1.0 is the same as 1, and -0.0 as 0.0.
  const keyOf = (item: Value) => repr(Number.isInteger(item) ? toInteger(item) : folded(item));
  return itemsOf(items).filter((item) => seen.size < seen.add(keyOf(item)).size);
}

/** Each item meets the arguments anew, so the work is their product. */
function checkRepeatedWork(items: Value[], { positional, named }: Arguments<Value>): void {
  checkSize(items.length * sizeOf([...positional, ...named.values()]));
}

function map(subject: Value, args: Arguments<Value>): Value[] {
  const [name, ...positional] = args.positional;
  const { named } = args;
  const convert =
    name === undefined
      ? takes(
          "attribute default?",
          (path, fallback) => (item: Value) => orElse(attributeOf(item, path), fallback),
        )(args)
      : (item: Value) => filterNamed("filter", asText(name))(item, { positional, named });
  const items = itemsOf(subject);
  checkRepeatedWork(items, args);
  let size = 0;
  return items.map((item) => {
    const converted = defined(convert(item));
    size += sizeOf(converted);
    checkSize(size);
    return converted;
  });
}

function selection(keep: boolean, byAttribute: boolean): Filter {
  return (subject, args) => {
    const path = byAttribute ? args.positional[0] : undefined;
    const [name, ...positional] = args.positional.slice(byAttribute ? 1 : 0);
    const test: Filter = name === undefined ? defined : filterNamed("test", asText(name));
    const items = itemsOf(defined(subject));
    checkRepeatedWork(items, args);
    return items.filter(
      (item) => isTruthy(defined(test(attributeOf(item, path), { ...args, positional }))) === keep,
    );
  };
}
