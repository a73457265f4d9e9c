import { type ColumnType, refusal, type Scalar, type ValueOf } from "@millrace/core";
import { type Declared, parseColumns, plain } from "../cells/types.ts";
import { show, textOfValue } from "../cells/values.ts";
import { MIB } from "../engine/memory.ts";
import type { Session } from "../engine/session.ts";
import { type Input, openInput, startOf, textOf } from "../files/input.ts";
import type { Plan } from "../plan/relation.ts";
import { checkOptions } from "../plan/options.ts";
import {
  isContainer,
  JsonNumber,
  JsonObject,
  jsonParser,
  memberOf,
  membersOf,
} from "./json-document.ts";
import type { CellOptions } from "./raw-table.ts";
import { type StagedRow, stageRows } from "./staging.ts";
import { typeTable } from "./typed-table.ts";

const LONGEST_DOCUMENT = 128 * MIB;

/** Keys joined by dots, or a list of keys where one holds a dot. */
type JsonPath = string | readonly string[];

/** `at` is a dotted path, by default the column's name. `default` fills a missing key; an explicit null needs a nullable type. */
export type Field<T = ColumnType> = T extends unknown
  ? { type: T; at?: JsonPath; default?: ValueOf<T> }
  : never;

export interface FlattenOptions<F, K> extends CellOptions<keyof F> {
  /** Names a text column for each entry's key or index. */
  key?: K;
  columns: F;
  /** Where the entries are, if not at the top: "data.items". */
  root?: JsonPath;
  /**
   * Arrays inside each entry, outermost first, whose items each make a row. A path that goes
   * through one, such as "items.sku", reads that row's item. An empty array gives one row.
   */
  explode?: string | readonly string[];
  /** One entry on each line. The default for .jsonl and .ndjson files. */
  lines?: boolean;
  encoding?: string;
}

type Options = FlattenOptions<Record<string, Field>, string> & { path?: string; data?: unknown };

function keysIn(path: JsonPath): readonly string[] {
  return typeof path === "string" ? path.split(".").filter(Boolean) : path;
}

export function flattenPlan(options: Options): Plan {
  const fields = Object.entries(options.columns ?? {}).map(([name, field]) => {
    checkOptions(`The column "${name}"`, field, { type: null, at: null, default: null });
    return { name, ...field, keys: keysIn(field.at ?? name) };
  });
  const declared: Declared[] = parseColumns(
    Object.fromEntries(fields.map(({ name, type }) => [name, type])),
  );
  if (options.key !== undefined) declared.unshift({ name: options.key, type: plain("text") });
  const arrays = [options.explode ?? []].flat().map(keysIn);

  async function* rows(session: Session, path: string, input?: Input): AsyncGenerator<StagedRow> {
    const seen = new Set<string>();
    let count = 0;
    for await (const [key, entry] of entriesOf(session, path, input, options)) {
      const line = entry instanceof JsonObject ? `line ${entry.line}, ` : "";
      const place = `${line}entry ${show(key)}`;
      for (const view of exploded(entry, arrays)) {
        let problem: string | undefined;
        const cells = fields.map((field) => {
          const found = valueAt(view, field.keys);
          if (found !== undefined) seen.add(field.name);
          const value = found === undefined ? field.default : found;
          const fault = faultIn(value, field.type);
          if (fault) problem ??= `"${field.keys.join(".")}" (column "${field.name}") ${fault}`;
          if (fault || value == null) return null;
          return value instanceof JsonNumber
            ? value.text
            : value instanceof Date
              ? value.toISOString()
              : textOfValue(value as Scalar);
        });
        count++;
        yield {
          place,
          problem,
          cells: options.key === undefined ? cells : [String(key), ...cells],
        };
      }
    }
    // Defaults would turn a document of another shape, such as an API's error, into rows of zeros.
    if (
      count > 0 &&
      fields.length > 0 &&
      seen.size === 0 &&
      options.rejects === undefined &&
      !(await allEmpty(session, path, input, options))
    ) {
      throw refusal(
        "transform/wrong-json-shape",
        `No entry of ${path} has any of ${fields.map(({ keys }) => show(keys.join("."))).join(", ")}.`,
        "Check each column's `at`. If the entries lie deeper in the document, name that place in `root`.",
      );
    }
  }

  return async (session) => {
    const input =
      options.path === undefined
        ? undefined
        : await openInput(session, options.path, options.encoding);
    const path = input?.path ?? "the data";
    const sql = await session.once(options, () =>
      stageRows(session, declared.length, rows(session, path, input)),
    );
    const columns = declared.map(({ name, type }) => ({
      name,
      type: plain("text", true),
      declared: type,
    }));
    return typeTable(
      session,
      { path, columns, point: "certain", sql, withPlaces: async () => sql },
      options,
    );
  };
}

async function allEmpty(
  session: Session,
  path: string,
  input: Input | undefined,
  options: Options,
): Promise<boolean> {
  for await (const [, entry] of entriesOf(session, path, input, options)) {
    for (const [, member] of membersOf(entry) ?? []) if (member !== undefined) return false;
  }
  return true;
}

/** Stands for a path that runs into a value where an object or array should be. */
const BLOCKED = Symbol("blocked");

function faultIn(value: unknown, type: ColumnType): string | undefined {
  if (value === BLOCKED) return "runs into a value that is not an object or array";
  if (isContainer(value)) return "is an object or array, not a single value";
  if (
    typeof value === "number" &&
    Math.abs(value) > Number.MAX_SAFE_INTEGER &&
    !type.startsWith("float")
  ) {
    return "has already lost digits as a JavaScript number; read the JSON by path instead";
  }
  if (type.endsWith("?") || value != null) return undefined;
  return value === null
    ? `is null, which needs the type "${type}?"`
    : "is missing, and has no default";
}

/** An entry, with the item that stands in for each exploded array. */
interface View {
  readonly entry: unknown;
  readonly items: ReadonlyMap<unknown, unknown>;
}

function valueAt({ entry, items }: View, keys: readonly string[]): unknown {
  let value = items.has(entry) ? items.get(entry) : entry;
  for (const key of keys) {
    if (value == null) return value;
    if (!isContainer(value)) return BLOCKED;
    value = memberOf(value, key);
    if (items.has(value)) value = items.get(value);
  }
  return value;
}

function* exploded(
  entry: unknown,
  arrays: readonly (readonly string[])[],
  items: View["items"] = new Map(),
): Generator<View> {
  const [keys, ...deeper] = arrays;
  if (!keys) return yield { entry, items };
  const array = valueAt({ entry, items }, keys);
  if (!Array.isArray(array)) return yield* exploded(entry, deeper, items);
  for (const item of array.length > 0 ? array : [undefined]) {
    yield* exploded(entry, deeper, new Map(items).set(array, item));
  }
}

async function* entriesOf(
  session: Session,
  path: string,
  input: Input | undefined,
  options: Options,
): AsyncGenerator<[string | number, unknown]> {
  const entries = (document: unknown): Iterable<[string | number, unknown]> => {
    const root = keysIn(options.root ?? []);
    const members = membersOf(valueAt({ entry: document, items: new Map() }, root));
    if (members) return members;
    throw refusal(
      "transform/wrong-json-shape",
      `There is no object or array at ${root.length > 0 ? `"${root.join(".")}" in` : "the top of"} ${path}.`,
      "Name the place of the entries in `root`.",
    );
  };
  if (!input) return yield* entries(options.data);

  const parse = await jsonParser(path);
  if (!(options.lines ?? /\.(jsonl|ndjson)(\.gz)?$/i.test(path))) {
    return yield* entries(
      parse(bounded(path, await startOf(session, input, LONGEST_DOCUMENT + 1)), 1),
    );
  }
  let [line, index] = [0, 0];
  for await (const text of linesOf(path, textOf(session, input))) {
    line++;
    if (!text.trim()) continue;
    if (options.root === undefined) yield [index++, parse(text, line)];
    else yield* entries(parse(text, line));
  }
}

async function* linesOf(path: string, pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = "";
  for await (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = bounded(path, rest + lines[0]);
    rest = lines.pop() ?? "";
    yield* lines;
  }
  yield rest;
}

function bounded(path: string, document: string): string {
  if (document.length <= LONGEST_DOCUMENT) return document;
  throw refusal(
    "transform/too-large",
    `${path} holds a JSON document of more than 128 MiB.`,
    "Save it with one entry on each line, or read flat records with readJson; neither has this limit.",
  );
}
