// Kysely's own transaction object has each statement wait for the one before, and its layers cost
// more than a small statement. Here a transaction's statements go straight to its connection.
import {
  type CompiledQuery,
  type DatabaseConnection,
  DefaultQueryExecutor,
  type Dialect,
  Kysely,
  type QueryResult,
} from "kysely";
import type { Db, Tables } from "../schema/tables.ts";

/** Does `work` in a transaction on the connection, which the caller must have to itself. */
export type Transact = <T>(
  connection: DatabaseConnection,
  work: (db: Db) => Promise<T>,
) => Promise<T>;

/** `isUnderWay` is for a database that may end a transaction by itself. */
export function transactionsOf(dialect: Dialect, isUnderWay = (): boolean => true): Transact {
  const driver = dialect.createDriver();
  const compiler = dialect.createQueryCompiler();
  const adapter = dialect.createAdapter();

  class Executor extends DefaultQueryExecutor {
    hasEnded = false;
    readonly #connection: DatabaseConnection;

    constructor(connection: DatabaseConnection) {
      super(compiler, adapter, { provideConnection: (use) => use(connection) });
      this.#connection = connection;
    }

    override executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
      // The statement would otherwise commit alone, or as a part of another transaction.
      if (this.hasEnded || !isUnderWay())
        return Promise.reject(new Error("The transaction has ended."));
      return this.#connection.executeQuery(query);
    }
  }

  return async (connection, work) => {
    const executor = new Executor(connection);
    await driver.beginTransaction(connection, {});
    try {
      const result = await work(
        new Kysely<Tables>({ config: { dialect }, dialect, driver, executor }),
      );
      executor.hasEnded = true;
      await driver.commitTransaction(connection);
      return result;
    } catch (error) {
      executor.hasEnded = true;
      await driver.rollbackTransaction(connection);
      throw error;
    }
  };
}
