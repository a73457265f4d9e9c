// Seals and opens values between Kysely and the database, so that no query has to.
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
} from "kysely";
import type { Db } from "../schema/tables.ts";
import { isSealed, openText, sealedBy, sealText, unreadable } from "./cipher.ts";
import { SEALED_COLUMNS, ToSeal } from "./columns.ts";
import { markValues } from "./mark-values.ts";
import type { Sealer } from "./sealer.ts";

const TO_OPEN = [
  ...new Map(Object.values(SEALED_COLUMNS).flatMap((columns) => Object.entries(columns))),
];

interface Sealing {
  /** These parameters are sealed. */
  readonly places: readonly number[];
  /** The rows may have these columns. */
  readonly toOpen: typeof TO_OPEN;
}

/** Without `sealing`, values go in and come out as they are stored. */
type Statement = CompiledQuery & { readonly sealing?: Sealing };

/** This is any asterisk but that of `count(*)`. */
const ALL_COLUMNS = /(?<!\()\*/;

/** Most runs have no conf, and so need no key to be made. */
const NO_CONF = "{}";

export function sealingDialect(dialect: Dialect, sealer: Sealer): Dialect {
  return {
    createAdapter: () => dialect.createAdapter(),
    createIntrospector: (db) => dialect.createIntrospector(db),
    createDriver: () => sealingDriver(dialect.createDriver(), sealer),
    createQueryCompiler() {
      const compiler = dialect.createQueryCompiler();
      return {
        compileQuery(node, queryId): Statement {
          const query = compiler.compileQuery(markValues(node) as typeof node, queryId);
          const places: number[] = [];
          const parameters = query.parameters.map((each, index) => {
            if (!(each instanceof ToSeal)) return each;
            places.push(index);
            return each.value;
          });
          const toOpen = ALL_COLUMNS.test(query.sql)
            ? TO_OPEN
            : TO_OPEN.filter(([column]) => query.sql.includes(column));
          const sealing = places.length + toOpen.length > 0 ? { places, toOpen } : undefined;
          return { query: query.query, queryId, sql: query.sql, parameters, sealing };
        },
      };
    },
  };
}

/** Runs a statement that neither seals nor opens, as a copy does. */
export function executeAsStored<Row>(
  db: Db,
  compiled: CompiledQuery<Row>,
): Promise<QueryResult<Row>> {
  const query: Statement = { ...compiled, sealing: undefined };
  return db.executeQuery<Row>(query);
}

interface SealingConnection extends DatabaseConnection {
  readonly inner: DatabaseConnection;
}

function sealingDriver(driver: Driver, sealer: Sealer): Driver {
  const innerOf = (connection: DatabaseConnection): DatabaseConnection =>
    (connection as SealingConnection).inner;
  return {
    init: () => driver.init(),
    destroy: () => driver.destroy(),
    acquireConnection: async () => sealingConnection(await driver.acquireConnection(), sealer),
    releaseConnection: (connection) => driver.releaseConnection(innerOf(connection)),
    beginTransaction(connection, settings) {
      sealer.beginWrite(innerOf(connection));
      return driver.beginTransaction(innerOf(connection), settings);
    },
    commitTransaction: (connection) => driver.commitTransaction(innerOf(connection)),
    rollbackTransaction: (connection) => driver.rollbackTransaction(innerOf(connection)),
  };
}

export function sealingConnection(inner: DatabaseConnection, sealer: Sealer): SealingConnection {
  async function execute<Row>(
    query: Statement,
    { places, toOpen }: Sealing,
  ): Promise<QueryResult<Row>> {
    const parameters = query.parameters.slice();
    for (const place of places) {
      const text = parameters[place];
      if (typeof text === "string" && text !== NO_CONF && !isSealed(text))
        parameters[place] = sealText(await sealer.keyToSeal(inner), text);
    }
    const result = await inner.executeQuery<Row>({ ...query, parameters });
    const rows = result.rows as Record<string, unknown>[];
    if (!rows[0]) return result;
    for (const [column, ifUnreadable] of toOpen) {
      if (!(column in rows[0])) continue;
      for (const row of rows) {
        const sealed = row[column];
        if (!isSealed(sealed)) continue;
        const key = await sealer.keyToOpen(inner, sealedBy(sealed));
        if (key) row[column] = openText(key, sealed);
        else if (ifUnreadable === "null") row[column] = null;
        else if (ifUnreadable === "fails") throw unreadable(column);
      }
    }
    return result;
  }

  return {
    inner,
    // Only a copy streams, and it wants the values as they are stored.
    streamQuery: (query, size) => inner.streamQuery(query, size),
    executeQuery: (query: Statement) =>
      query.sealing ? execute(query, query.sealing) : inner.executeQuery(query),
  };
}
