import type { MillraceError } from "../../errors.ts";
import { isPlainObject } from "../../refs/plain-data.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue } from "./errors.ts";
import { checkNesting } from "./limits.ts";
import type { Arguments, Literal } from "./syntax.ts";

/**
 * All that a template can hold. Outside data is copied into these forms, and no attribute is ever
 * read from a JavaScript object by a template's key. As in Python, an int (bigint) is not a float.
 */
export type Value = Literal | Value[] | Dict | Moment | Delta | Builtin | Sealed;
export type Dict = Map<Value, Value>;

/** A lookup that found nothing. Only `default` and `is defined` accept it. */
export class Undefined {
  readonly error: () => MillraceError;

  constructor(error: () => MillraceError) {
    this.error = error;
  }
}

export type Found = Value | Undefined;

export function defined(found: Found): Value {
  if (found instanceof Undefined) throw found.error();
  return found;
}

export function orElse(found: Found, fallback: Value | undefined): Found {
  return found instanceof Undefined && fallback !== undefined ? fallback : found;
}

export type Call = (args: Arguments<Value>) => Found | Promise<Found>;

/** Methods are functions, and fields are values. */
export type Members = Readonly<Record<string, Value | Call>>;

interface BuiltinParts {
  readonly call?: Call;
  readonly members?: Readonly<Record<string, () => Found | Promise<Found>>>;
  /** Answers for the names that `members` lacks. */
  readonly lookUp?: (name: string) => Promise<Found>;
}

/** A function or a group of names that Millrace supplies, such as `macros`. */
export class Builtin {
  readonly name: string;
  readonly parts: BuiltinParts;

  constructor(name: string, parts: BuiltinParts) {
    this.name = name;
    this.parts = parts;
  }
}

/** Something that a template can pass on but not look into, such as bytes or a piece of SQL. */
export class Sealed {
  readonly content: unknown;

  constructor(content: unknown) {
    this.content = content;
  }
}

/** What `| id` makes. */
export class Identifier extends Sealed {}

/** An entry of a table of ours, never something that every object inherits. */
export function entryOf<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function fromData(root: unknown, timezone: () => string): Value {
  const copies = new Map<object, Value>();
  const convert = (data: unknown, depth: number): Value => {
    if (data == null) return null;
    if (typeof data === "number") return Number.isSafeInteger(data) ? BigInt(data) : data;
    if (typeof data === "string" || typeof data === "boolean" || typeof data === "bigint") {
      return data;
    }
    if (data instanceof Date) return new Moment(data.getTime(), timezone());
    checkNesting(depth);
    const copy = copies.get(data) ?? copyOf(data, (member) => convert(member, depth + 1));
    copies.set(data, copy);
    return copy;
  };
  return convert(root, 0);
}

function copyOf(data: object, convert: (member: unknown) => Value): Value {
  if (Array.isArray(data) || data instanceof Set) return Array.from(data, convert);
  if (!(data instanceof Map || isPlainObject(data))) return new Sealed(data);
  const entries: [unknown, unknown][] = data instanceof Map ? [...data] : Object.entries(data);
  const present = entries.filter(([, value]) => value !== undefined);
  return new Map(present.map(([key, value]) => [convert(key), convert(value)]));
}

const ITEM_SIZE = 4;
const measures = new WeakMap<object, { size: number; depth: number }>();

/** Roughly the length of a value in print, which bounds the work of anything that walks it. */
export function sizeOf(value: Value): number {
  return measure(value).size;
}

function measure(value: Value): { size: number; depth: number } {
  if (typeof value === "string") return { size: value.length, depth: 0 };
  if (typeof value === "bigint") return { size: value.toString(16).length, depth: 0 };
  if (!(Array.isArray(value) || value instanceof Map)) return { size: 1, depth: 0 };
  let whole = measures.get(value);
  if (whole) return whole;
  whole = { size: 0, depth: 1 };
  for (const member of Array.isArray(value) ? value : [...value.keys(), ...value.values()]) {
    const { size, depth } = measure(member);
    whole.size += ITEM_SIZE + size;
    whole.depth = Math.max(whole.depth, depth + 1);
  }
  checkNesting(whole.depth);
  measures.set(value, whole);
  return whole;
}

export function kindOf(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "a boolean";
  if (typeof value === "bigint") return "an integer";
  if (typeof value === "number") return "a float";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Map) return "a dict";
  if (value instanceof Moment && value.dateOnly) return "a date";
  if (value instanceof Moment)
    return value.timezone ? "a datetime" : "a datetime without a time zone";
  if (value instanceof Delta) return "a timedelta";
  return value instanceof Builtin ? `"${value.name}"` : "an object that is not plain data";
}

export function isTruthy(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  return value instanceof Delta ? value.totalMs !== 0 : Boolean(value);
}

export function isNumber(value: Value | undefined): value is bigint | number {
  return typeof value === "bigint" || typeof value === "number";
}

export function wrongKind(wanted: string, value: Value | undefined): MillraceError {
  return badValue(
    `Expected ${wanted}, but got ${value === undefined ? "nothing" : kindOf(value)}.`,
  );
}

export function asText(value: Value | undefined): string {
  if (typeof value === "string") return value;
  throw wrongKind("text", value);
}

export function asInteger(value: Value | undefined): number {
  if (typeof value === "bigint") return Number(value);
  throw wrongKind("an integer", value);
}

export function asNumber(value: Value | undefined): number {
  if (isNumber(value)) return Number(value);
  throw wrongKind("a number", value);
}

export function asMoment(value: Value | undefined): Moment {
  if (value instanceof Moment) return value;
  throw wrongKind("a date", value);
}

export function itemsOf(value: Value | undefined): Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === "string") return Array.from(value);
  if (value instanceof Map) return [...value.keys()];
  throw wrongKind("a list", value);
}
