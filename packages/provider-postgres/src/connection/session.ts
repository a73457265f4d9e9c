import { setTimeout as sleep } from "node:timers/promises";
import { refusal, type TaskContext } from "@millrace/core";
import type { Client, QueryArrayResult } from "pg";
import type { Dialect, Statement } from "../dialect.ts";
import { connectClient, requestCancel } from "./client.ts";
import { cancellation, translateError } from "./errors.ts";
import type { Settings } from "./settings.ts";

const CANCEL_TRIES = 8;
const CANCEL_PAUSE_MS = 250;

/** Values as the server writes them. */
export type TextRow = readonly (string | null)[];

export interface Result {
  readonly command: string;
  readonly rowCount: number;
  readonly fields: readonly { name: string; dataTypeID: number }[];
  readonly rows: readonly TextRow[];
}

/** One connection. It runs one thing at a time, and fails only with a MillraceError. */
export class Session {
  readonly dialect: Dialect;
  readonly ctx: TaskContext;
  readonly #client: Client;
  readonly #where: string;
  readonly #signal: AbortSignal;
  #queue: Promise<void> = Promise.resolve();
  #isBusy = false;
  #isBroken = false;
  #inTransaction = false;
  #undoers: (() => void)[] = [];
  #closing: Promise<void> | undefined;

  private constructor(
    client: Client,
    dialect: Dialect,
    ctx: TaskContext,
    where: string,
    signal: AbortSignal,
  ) {
    this.dialect = dialect;
    this.ctx = ctx;
    this.#client = client;
    this.#where = where;
    this.#signal = signal;
    client.on("error", () => {
      this.#isBroken = true;
    });
  }

  static async open(
    settings: Settings,
    dialect: Dialect,
    ctx: TaskContext,
    signal: AbortSignal,
  ): Promise<Session> {
    const where = `${dialect.title} at ${settings.host}:${settings.port}`;
    const applicationName = `millrace ${ctx.dagId}.${ctx.taskId}`.slice(0, 63);
    const client = await connectClient(settings, applicationName, signal).catch((error) => {
      throw signal.aborted ? cancellation(where, signal.reason) : translateError(error, where);
    });
    client.on("notice", ({ severity, message = "" }) => {
      ctx.log[severity === "WARNING" ? "warn" : "info"](`${dialect.title}: ${message}`);
    });
    const session = new Session(client, dialect, ctx, where, signal);
    const timeout = settings.statement_timeout;
    const setUp = [
      "set timezone to 'UTC'",
      "set datestyle to 'ISO'",
      "set extra_float_digits to 2",
      ...dialect.setUp,
      ...(timeout === undefined ? [] : [`set statement_timeout to ${timeout}`]),
    ];
    try {
      await session.run(setUp.join("; "));
    } catch (error) {
      await session.close();
      throw error;
    }
    return session;
  }

  /** Sessions with the same text here reach the same database. */
  get database(): string {
    return `${this.#where}/${this.#client.database}`;
  }

  get inTransaction(): boolean {
    return this.#inTransaction;
  }

  get isUsable(): boolean {
    return !this.#isBroken && this.#closing === undefined;
  }

  /** True when a user's own BEGIN has not been followed by a COMMIT. */
  get isLeftOpen(): boolean {
    return !this.#inTransaction && this.#client.getTransactionStatus() !== "I";
  }

  /** Gives `work` the driver's client to itself. */
  async exclusively<T>(work: (client: Client) => Promise<T>): Promise<T> {
    // Not chained on the result: a second listener there would cut the caller from stack traces.
    const earlier = this.#queue;
    let endTurn = (): void => {};
    this.#queue = new Promise((resolve) => (endTurn = resolve));
    await earlier;
    this.#isBusy = true;
    try {
      this.#signal.throwIfAborted();
      return await work(this.#client);
    } catch (error) {
      if (this.#signal.aborted) throw cancellation(this.#where, this.#signal.reason);
      const failure = translateError(error, this.#where);
      if (failure.code === "sql/unavailable") this.#isBroken = true;
      throw failure;
    } finally {
      this.#isBusy = false;
      endTurn();
    }
  }

  run(statement: string | Statement): Promise<Result> {
    const { text, values = [] } = typeof statement === "string" ? { text: statement } : statement;
    return this.exclusively(async (client) => {
      const answer = await client.query({ text, values: [...values], rowMode: "array" });
      // Several statements in one text give a list of results.
      const { command, rowCount, fields, rows } = [answer].flat().at(-1) as QueryArrayResult;
      return { command, rowCount: rowCount ?? 0, fields, rows };
    });
  }

  /** Runs `work` in a transaction: a new one, unless one is open already. */
  async atomically<T>(work: () => Promise<T>, begin = "begin"): Promise<T> {
    if (this.#inTransaction) return work();
    this.#inTransaction = true;
    try {
      await this.run(begin);
      const result = await work();
      // After a failed statement the server answers COMMIT by rolling back, without an error.
      if ((await this.run("commit")).command !== "COMMIT") throw transactionFailed();
      return result;
    } catch (error) {
      for (const undo of this.#undoers) undo();
      await this.rollBack();
      throw error;
    } finally {
      this.#inTransaction = false;
      this.#undoers = [];
    }
  }

  /** Calls `undo` if a transaction is open and does not commit. */
  onRollBack(undo: () => void): void {
    if (this.#inTransaction) this.#undoers.push(undo);
  }

  /** Never throws: a connection that cannot roll back is closed, which has the same effect. */
  async rollBack(): Promise<void> {
    await this.run("rollback").catch(() => this.close());
  }

  /** Stops the running statement on the server first, since hanging up alone would not. */
  close(): Promise<void> {
    this.#closing ??= (async () => {
      // A request that overtakes its statement is ignored, hence the repeats.
      for (let tries = 0; this.#isBusy && tries < CANCEL_TRIES; tries++) {
        await requestCancel(this.#client);
        if (this.#isBusy) await sleep(CANCEL_PAUSE_MS);
      }
      const ended = this.#client.end();
      // A server that has stopped answering would never close its side.
      const { stream } = this.#client.connection;
      stream.end(() => stream.destroy());
      await ended;
    })();
    return this.#closing;
  }
}

export function transactionFailed(cause?: unknown): Error {
  return refusal(
    "sql/transaction-failed",
    "Something failed inside the transaction and the error was caught, so nothing was committed.",
    "Let the error leave the transaction's function, and catch it outside.",
    cause,
  );
}
