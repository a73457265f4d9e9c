import { MillraceError } from "@millrace/core";
import { Kysely, PostgresDialect, type PostgresPoolClient, sql } from "kysely";
import type { Tables } from "../schema/tables.ts";
import { sealingDialect } from "../sealing/dialect.ts";
import { Sealer } from "../sealing/sealer.ts";
import type { Driver } from "../store.ts";
import { PooledClient } from "./postgres-client.ts";
import { explainPostgres } from "./postgres-errors.ts";
import { createPostgresHints } from "./postgres-hints.ts";
import { endSilentSessions, SESSION_MARK, SILENCE_MS, WRITE_LOCK } from "./postgres-lock.ts";
import pg from "pg";

const MAX_PREPARED = 400;

const SESSION_SETTINGS = {
  search_path: "millrace",
  default_transaction_isolation: "read committed",
  // A process that freezes inside a write would otherwise hold up all others.
  idle_in_transaction_session_timeout: "5s",
  // A plan is kept from when its table was small, and a wide map fills a table within a second.
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  jit: "off",
};

const CLOCK = sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`;

/** The statement that marks a transaction as long. */
const ALLOW_PAUSES = "set local idle_in_transaction_session_timeout = 0";
const LONG_QUERY_MS = 24 * 3_600_000;

export function postgresDriver(url: string, silenceMs = SILENCE_MS): Driver {
  const { host, pathname } = new URL(url);
  const explain = (error: unknown): unknown => explainPostgres(host + pathname, error) ?? error;
  const lookEveryMs = silenceMs / 4;
  const config: pg.ClientConfig = {
    connectionString: url,
    application_name: "millrace",
    connectionTimeoutMillis: 5000,
    // Ends the wait on a link that has gone silent.
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
    types: {
      getTypeParser: (oid: number) =>
        oid === pg.types.builtins.INT8 || oid === pg.types.builtins.NUMERIC
          ? Number
          : pg.types.getTypeParser(oid),
    },
  };
  const pool = new pg.Pool({ ...config, max: 6, Client: PooledClient }).on("error", () => {});
  const clients = new WeakMap<pg.PoolClient, PostgresPoolClient>();
  const hints = createPostgresHints(config, pool);

  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect().catch((error: unknown) => Promise.reject(explain(error)));
    const known = clients.get(client);
    if (known) return known;
    const adapted = adapt(client, explain, lookEveryMs);
    try {
      const settings = Object.entries({ ...SESSION_SETTINGS, lock_timeout: lookEveryMs }).map(
        ([name, value]) => `set ${name} = '${value}'; `,
      );
      await adapted.query(
        `${settings.join("")}select pg_try_advisory_lock_shared(${SESSION_MARK})`,
        [],
      );
    } catch (error) {
      client.release(true);
      throw error;
    }
    clients.set(client, adapted);
    return adapted;
  }

  const sealer = new Sealer();
  const db = new Kysely<Tables>({
    dialect: sealingDialect(
      new PostgresDialect({
        pool: { connect, end: () => hints.close().then(() => pool.end()) },
      }),
      sealer,
    ),
  });
  const timeFrom = ({ rows }: { rows: { now: number }[] }): number => rows[0]?.now as number;
  return {
    dialect: "postgres",
    sealer,
    db,
    prepare: async () => {},
    now: async (reader) =>
      timeFrom(await sql<{ now: number }>`select ${CLOCK} as now`.execute(reader)),
    beginWrite: async (tx) =>
      timeFrom(
        await sql<{
          now: number;
        }>`select ${CLOCK} as now from pg_advisory_xact_lock(${sql.lit(WRITE_LOCK)})`.execute(tx),
      ),
    async allowLongWrite(tx) {
      await sql.raw(ALLOW_PAUSES).execute(tx);
    },
    // The server has synced each commit, unless its owner has told it not to.
    sync: async () => {},
    freeLock: () => endSilentSessions(db, silenceMs),
    // `adapt` has explained the errors of `pg` as they were thrown.
    explain: (error) =>
      MillraceError.is(error) && error.code.startsWith("store/") ? error : undefined,
    send: hints.send,
    listen: hints.listen,
  };
}

/**
 * Prepares the statements that recur, and drops a connection once it has failed. In a long
 * transaction it lets statements take their time, and shows between them that this process lives.
 */
function adapt(
  client: pg.PoolClient,
  explain: (error: unknown) => unknown,
  pingEveryMs: number,
): PostgresPoolClient {
  const names = new Map<string, string>();
  let isBroken = false;
  let isBusy = false;
  let pings: NodeJS.Timeout | undefined;
  let ping: Promise<unknown> | undefined;
  client.on("error", () => (isBroken = true));

  const nameOf = (text: string): string | undefined => {
    if (
      !names.has(text) &&
      names.size < MAX_PREPARED &&
      text.length < 4000 &&
      /^(select|insert|update|delete)/.test(text)
    )
      names.set(text, `s${names.size}`);
    return names.get(text);
  };

  async function query(text: string, values: readonly unknown[]): Promise<unknown> {
    // The server rolls back by itself, and a second error would hide the first.
    if (isBroken && text === "rollback") return { command: "ROLLBACK", rows: [] };
    if (text === ALLOW_PAUSES) pings ??= setInterval(pingIfIdle, pingEveryMs);
    isBusy = true;
    try {
      if (ping) await ping;
      const timeout = (pings || text.startsWith("vacuum")) && { query_timeout: LONG_QUERY_MS };
      return await client.query({ text, values: [...values], name: nameOf(text), ...timeout });
    } catch (error) {
      const explained = explain(error);
      isBroken ||= (explained as { code?: string }).code === "store/unreachable";
      throw explained;
    } finally {
      isBusy = false;
    }
  }

  function pingIfIdle(): void {
    if (isBusy) return;
    // A broken link is reported by the next real statement.
    ping ??= client
      .query("select")
      .catch(() => {})
      .finally(() => (ping = undefined));
  }

  function release(): void {
    clearInterval(pings);
    pings = undefined;
    client.release(isBroken);
  }
  return { query, release } as PostgresPoolClient;
}
