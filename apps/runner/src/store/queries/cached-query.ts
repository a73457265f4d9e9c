import { type Compilable, type CompiledQuery, PostgresAdapter, type QueryResult } from "kysely";
import type { Db } from "../schema/tables.ts";
import { writeBehind } from "../write-behind.ts";
import QuickLRU from "quick-lru";

class Placeholder {
  readonly index: number;
  constructor(index: number) {
    this.index = index;
  }
}

/** A statement with more values is not cached, since it is rare and building it is the lesser cost. */
const MAX_VALUES = 200;

const compiled = new QuickLRU<string, CompiledQuery>({ maxSize: 1000 });

/**
 * Runs a statement that comes with every task, where building it would cost more than running it.
 * It is built once for each `name` and shape of `values` (their keys, list lengths and which are
 * undefined). So `build` gets stand-ins, which it may only pass on, and all else must be in the name.
 */
export function cachedQuery<Values, Row>(
  db: Db,
  name: string,
  values: Values,
  build: (values: Values) => Compilable<Row>,
): Promise<QueryResult<Row>> {
  return db.executeQuery(compileOnce(db, name, values, build));
}

/** Does the same for a write whose answer is not needed: see `writeBehind`. */
export function cachedWrite<Values>(
  db: Db,
  name: string,
  values: Values,
  build: (values: Values) => Compilable,
  rows?: number,
): Promise<void> {
  return writeBehind(db, compileOnce(db, name, values, build), rows);
}

function compileOnce<Values, Row>(
  db: Db,
  name: string,
  values: Values,
  build: (values: Values) => Compilable<Row>,
): CompiledQuery<Row> {
  const leaves: unknown[] = [];
  const shape = shapeOf([values], leaves);
  if (shape === undefined || leaves.length > MAX_VALUES) return build(values).compile();

  const key = `${db.getExecutor().adapter instanceof PostgresAdapter} ${name} ${shape}`;
  let query = compiled.get(key);
  if (!query)
    compiled.set(key, (query = build(withPlaceholders(values, { next: 0 }) as Values).compile()));
  const parameters = query.parameters.slice();
  for (let at = 0; at < parameters.length; at++) {
    const each = parameters[at];
    if (each instanceof Placeholder) parameters[at] = leaves[each.index];
  }
  return { ...query, parameters };
}

/**
 * Describes a list or a plain object, and adds its values to `leaves`. Gives undefined for any
 * other object, such as an SQL expression, since that is a part of the statement.
 */
function shapeOf(parent: object, leaves: unknown[]): string | undefined {
  const isList = Array.isArray(parent);
  if (!isList && Object.getPrototypeOf(parent) !== Object.prototype) return undefined;
  const values: unknown[] = isList ? parent : Object.values(parent);
  let shape = isList ? "[" : `[${Object.keys(parent).join()}:`;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (value === undefined) shape += "-";
    else if (value === null || typeof value !== "object") {
      leaves.push(value);
      shape += "?";
    } else {
      const inner = shapeOf(value, leaves);
      if (inner === undefined) return undefined;
      shape += inner;
    }
  }
  return `${shape}]`;
}

function withPlaceholders(value: unknown, count: { next: number }): unknown {
  if (value === undefined) return undefined;
  if (Array.isArray(value)) return value.map((item) => withPlaceholders(item, count));
  if (value === null || typeof value !== "object") return new Placeholder(count.next++);
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, withPlaceholders(field, count)]),
  );
}
