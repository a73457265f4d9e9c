// One connection of the store. Its statements are pipelined: all that are begun in one turn of the
// event loop travel together, and none waits for the answer to the one before.
import type { DatabaseConnection, QueryResult } from "kysely";
import type pg from "pg";
import { checkRowCount, type WriteBehind } from "../write-behind.ts";

const MAX_PREPARED = 400;
const LONG_QUERY_MS = 24 * 3_600_000;
/** After a failure the server refuses a transaction's statements, and so lacks those that it was to prepare. */
const AFTER_FAILURE = ["25P02", "26000"];

export class PostgresSession implements DatabaseConnection {
  readonly #client: pg.PoolClient;
  readonly #explain: (error: unknown) => unknown;
  readonly #names = new Map<string, string>();
  #isBroken = false;
  #isCorked = false;
  #unanswered = 0;
  /** In a transaction without savepoints, a write need not be waited for. */
  #writesBehind = false;
  /** The first error since the transaction or its savepoint began. */
  #failure: unknown;
  /** The server would commit a write that changed too few rows, so the commit waits for this. */
  #lastChecked: Promise<unknown> | undefined;
  #pings: NodeJS.Timeout | undefined;

  constructor(client: pg.PoolClient, explain: (error: unknown) => unknown) {
    this.#client = client.on("error", () => (this.#isBroken = true));
    this.#explain = explain;
  }

  /** The statement has its place in the pipeline by the time that this returns. */
  async query<Row extends pg.QueryResultRow>(
    text: string,
    values: readonly unknown[] = [],
  ): Promise<pg.QueryResult<Row>> {
    this.#cork();
    const isLong = this.#pings !== undefined || text.startsWith("vacuum");
    this.#unanswered++;
    try {
      return await this.#client.query<Row>({
        text,
        values: values as unknown[],
        name: this.#nameOf(text),
        ...(isLong && { query_timeout: LONG_QUERY_MS }),
      });
    } catch (error) {
      const { code = "" } = error as pg.DatabaseError;
      if (this.#failure && AFTER_FAILURE.includes(code)) throw this.#failure;
      const explained = this.#explain(error);
      this.#isBroken ||= (explained as { code?: string }).code === "store/unreachable";
      this.#failure ??= explained;
      throw explained;
    } finally {
      this.#unanswered--;
    }
  }

  async executeQuery<Row>(statement: WriteBehind): Promise<QueryResult<Row>> {
    const { sql, parameters, behind } = statement;
    if (sql.startsWith("savepoint")) await this.#stopWritingBehind();
    if (sql.startsWith("rollback to")) this.#failure = undefined;
    const answer = this.query(sql, parameters);
    if (behind && this.#writesBehind) {
      const checked = answer
        .then(({ rowCount }) => checkRowCount(statement, rowCount ?? 0))
        .catch((error: unknown) => (this.#failure ??= error));
      if (behind.rows !== undefined) this.#lastChecked = checked;
      return { rows: [] };
    }
    const result = await answer;
    // A text of several statements gives a list of results, which nothing reads.
    if (Array.isArray(result)) return { rows: [] };
    const { command, rowCount, rows } = result;
    const isWrite = command === "INSERT" || command === "UPDATE" || command === "DELETE";
    return { rows: rows as Row[], numAffectedRows: isWrite ? BigInt(rowCount ?? 0) : undefined };
  }

  streamQuery(): never {
    throw new Error("The store streams no query from Postgres.");
  }

  begin(): void {
    this.#failure = undefined;
    this.#writesBehind = true;
    // The next statement reports what keeps a transaction from beginning.
    this.query("begin").catch(() => {});
  }

  async commit(): Promise<void> {
    await this.#stopWritingBehind();
    const { command } = await this.query("commit");
    if (command !== "COMMIT") throw this.#failure;
  }

  async rollBack(): Promise<void> {
    this.#writesBehind = false;
    this.#lastChecked = undefined;
    // The server rolls back a broken session by itself, and a second error would hide the first.
    if (!this.#isBroken) await this.query("rollback").catch(() => (this.#isBroken = true));
  }

  /** Lets this transaction's statements take their time, and shows between them that this process lives. */
  async allowPauses(pingEveryMs: number): Promise<void> {
    this.#pings ??= setInterval(() => {
      // A broken link is reported by the next real statement.
      if (this.#unanswered === 0) this.#client.query("select").catch(() => {});
    }, pingEveryMs);
    await this.query("set local idle_in_transaction_session_timeout = 0");
  }

  /** A connection that has failed is dropped. */
  release(): void {
    clearInterval(this.#pings);
    this.#pings = undefined;
    this.#client.release(this.#isBroken);
  }

  async #stopWritingBehind(): Promise<void> {
    if (!this.#writesBehind) return;
    this.#writesBehind = false;
    await this.#lastChecked;
    this.#lastChecked = undefined;
    if (this.#failure) throw this.#failure;
  }

  #cork(): void {
    if (this.#isCorked) return;
    const { stream } = this.#client.connection;
    this.#isCorked = true;
    stream.cork();
    // The statements that plans share come a tick later, and each send wakes the server once more.
    setImmediate(() => {
      this.#isCorked = false;
      stream.uncork();
    });
  }

  /** Statements that recur are prepared. */
  #nameOf(text: string): string | undefined {
    const known = this.#names.get(text);
    if (known || this.#names.size >= MAX_PREPARED || text.length >= 4000) return known;
    if (/^(select|insert|update|delete)/.test(text)) this.#names.set(text, `s${this.#names.size}`);
    return this.#names.get(text);
  }
}
