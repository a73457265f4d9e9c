// Values as JSON, where { $: kind, v: content } stands for what JSON lacks. See values.py.
import { isTableFile, type RowSource, refusal, type TableFile } from "@millrace/core";

export type Wire = null | boolean | number | string | Wire[] | { [key: string]: Wire };
export type AnyTable = TableFile<unknown> | RowSource<unknown>;

const tagged = (kind: string, content: Wire): Wire => ({ $: kind, v: content });

/** `subject` starts the error. `pathOf` gives the Parquet file that stands for a table. */
export async function encode(
  root: unknown,
  subject: string,
  pathOf: (table: AnyTable) => Promise<string>,
): Promise<Wire> {
  // A first pass finds the tables, so that a large value costs no promise for each member.
  const paths = new Map<AnyTable, string>();
  const ancestors = new Set<unknown>();

  const visit = (value: unknown, place: string): Wire => {
    if (value === undefined || value === null) return null;
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "bigint") return tagged("bigint", value.toString(16));
    if (typeof value === "number")
      return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged("float", String(value));
    if (value instanceof Date) {
      const year = value.getUTCFullYear();
      if (year >= 1 && year <= 9999) return tagged("time", value.getTime());
      throw unfit(place, "a date outside the years 1 to 9999");
    }
    if (value instanceof Uint8Array) return tagged("bytes", Buffer.from(value).toString("base64"));
    if (typeof value !== "object") throw unfit(place, `a ${typeof value}`);
    if (isTableFile(value) || typeof Reflect.get(value, "batches") === "function") {
      const path = paths.get(value as AnyTable) ?? "";
      paths.set(value as AnyTable, path);
      return path;
    }
    if (ancestors.has(value)) throw unfit(place, "a value that holds itself");
    ancestors.add(value);
    const members = visitMembers(value, place);
    ancestors.delete(value);
    return members;
  };

  const visitMembers = (value: object, place: string): Wire => {
    const list = (items: Iterable<unknown>): Wire[] =>
      Array.from(items, (item, index) => visit(item, `${place}[${index}]`));
    if (Array.isArray(value)) return list(value);
    if (value instanceof Set) return tagged("set", list(value));
    if (value instanceof Map) return tagged("map", list(value));
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype !== Object.prototype && prototype !== null)
      throw unfit(place, `an instance of ${value.constructor?.name}`);
    if (Object.getOwnPropertySymbols(value).length > 0) throw unfit(place, "not plain data");
    const pairs = Object.entries(value)
      .filter(([, member]) => member !== undefined)
      .map(([key, member]): [string, Wire] => [key, visit(member, `${place}.${key}`)]);
    return Object.hasOwn(value, "$") ? tagged("object", pairs) : Object.fromEntries(pairs);
  };

  const unfit = (place: string, what: string): Error =>
    refusal(
      "python/bad-input",
      `${subject} ${place.slice(1)} is ${what}, which Python cannot be given.`,
      "Use plain objects, lists, text, numbers, Date, BigInt, Map, Set, bytes, frames or tables.",
    );

  const first = visit(root, "");
  if (paths.size === 0) return first;
  for (const table of paths.keys()) paths.set(table, await pathOf(table));
  return visit(root, "");
}

export function isTable(value: Wire): boolean {
  return Object(value).$ === "table";
}

/** `tableAt` makes a table of a Parquet file that Python wrote. */
export async function decode(
  root: Wire,
  tableAt: (path: string) => Promise<unknown>,
): Promise<unknown> {
  const tables = new Map<string, unknown>();

  const visit = (value: Wire): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(visit);
    if (!Object.hasOwn(value, "$"))
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, visit(member)]));
    const text = value.v as string;
    const members = (): [string, unknown][] => visit(value.v as Wire) as [string, unknown][];
    switch (value.$) {
      case "time":
        return new Date(value.v as number);
      case "bigint":
        return text.startsWith("-") ? -BigInt(`0x${text.slice(1)}`) : BigInt(`0x${text}`);
      case "float":
        return Number(text);
      case "bytes":
        return Buffer.from(text, "base64");
      case "set":
        return new Set(members());
      case "map":
        return new Map(members());
      case "object":
        return Object.fromEntries(members());
      default:
        if (!tables.has(text)) tables.set(text, undefined);
        return tables.get(text);
    }
  };

  const first = visit(root);
  if (tables.size === 0) return first;
  for (const path of tables.keys()) tables.set(path, await tableAt(path));
  return visit(root);
}
