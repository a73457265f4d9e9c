import { MillraceError } from "@millrace/core";
import {
  type Dialect,
  type Driver as KyselyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
} from "kysely";
import type { Lock } from "../locks.ts";
import type { Db, Tables } from "../schema/tables.ts";
import { sealingConnection, sealingDialect } from "../sealing/dialect.ts";
import { Sealer } from "../sealing/sealer.ts";
import type { Driver } from "../store.ts";
import { explainPostgres } from "./postgres-errors.ts";
import { createPostgresHints } from "./postgres-hints.ts";
import { endSilentSessions, SESSION_MARK, SILENCE_MS } from "./postgres-lock.ts";
import { PostgresPool } from "./postgres-pool.ts";
import { PostgresSession } from "./postgres-session.ts";
import { transactionsOf } from "./transactions.ts";
import pg from "pg";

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

const CLOCK = "(extract(epoch from clock_timestamp()) * 1000)::bigint as now";

/** The aggregate has the clock read only once all locks are held. */
const WAIT_FOR_LOCKS = `select ${CLOCK}, count(case when key < 0
  then pg_advisory_xact_lock_shared(-key) else pg_advisory_xact_lock(key) end)
  from unnest($1::bigint[]) as key`;

const TRY_LOCKS = `select ${CLOCK}, json_agg(key) filter (where case when key < 0
  then pg_try_advisory_xact_lock_shared(-key) else pg_try_advisory_xact_lock(key) end) as taken
  from unnest($1::bigint[]) as key`;

export function postgresDriver(url: string, silenceMs = SILENCE_MS): Driver {
  const lookEveryMs = silenceMs / 4;
  const settings = Object.entries({ ...SESSION_SETTINGS, lock_timeout: lookEveryMs }).map(
    ([name, value]) => `set ${name} = '${value}'; `,
  );
  const config = {
    application_name: "millrace",
    max: 6,
    pipeline: true,
    setUp: `${settings.join("")}select pg_try_advisory_lock_shared(${SESSION_MARK})`,
    types: {
      getTypeParser: (oid: number) =>
        oid === pg.types.builtins.INT8 || oid === pg.types.builtins.NUMERIC
          ? Number
          : pg.types.getTypeParser(oid),
    },
  };
  const pool = new PostgresPool(url, config);
  const explain = (error: unknown): unknown => explainPostgres(pool.place, error) ?? error;
  const hints = createPostgresHints(url, pool);
  const sealer = new Sealer();
  const sessions = new WeakMap<pg.PoolClient, PostgresSession>();

  async function connect(): Promise<PostgresSession> {
    const client = await pool.connect().catch((error: unknown) => Promise.reject(explain(error)));
    const session = sessions.get(client) ?? new PostgresSession(client, explain);
    sessions.set(client, session);
    return session;
  }

  const dialect = sealingDialect(
    dialectOf({ acquireConnection: connect, destroy: () => hints.close().then(() => pool.end()) }),
    sealer,
  );
  const db = new Kysely<Tables>({ dialect });
  const transact = transactionsOf(dialect);
  return {
    dialect: "postgres",
    sealer,
    db,
    prepare: async () => {},
    async now() {
      const session = await connect();
      return (await timed(session, `select ${CLOCK}`).finally(() => session.release())).now;
    },
    async transaction(work) {
      const session = await connect();
      return transact(sealingConnection(session, sealer), (own) =>
        work({
          db: own,
          waitFor: async (locks) => (await timed(session, WAIT_FOR_LOCKS, [locks])).now,
          async tryLocks(locks) {
            const { now, taken } = await timed(session, TRY_LOCKS, [locks]);
            return { now, taken: taken ?? [] };
          },
          allowPauses: () => session.allowPauses(lookEveryMs),
        }),
      ).finally(() => session.release());
    },
    // The server has synced each commit, unless its owner has told it not to.
    sync: async () => {},
    freeLock: () => endSilentSessions(db, silenceMs),
    // The session has explained the errors of `pg` as they were thrown.
    explain: (error) =>
      MillraceError.is(error) && error.code.startsWith("store/") ? error : undefined,
    send: hints.send,
    listen: hints.listen,
  };
}

interface TimedRow {
  readonly now: number;
  readonly taken?: Lock[] | null;
}

async function timed(
  session: PostgresSession,
  text: string,
  values?: unknown[],
): Promise<TimedRow> {
  return (await session.query<TimedRow>(text, values)).rows[0] as TimedRow;
}

function dialectOf(pool: Pick<KyselyDriver, "acquireConnection" | "destroy">): Dialect {
  const driver: KyselyDriver = {
    ...pool,
    async init() {},
    releaseConnection: async (session) => (session as PostgresSession).release(),
    beginTransaction: async (session) => (session as PostgresSession).begin(),
    commitTransaction: (session) => (session as PostgresSession).commit(),
    rollbackTransaction: (session) => (session as PostgresSession).rollBack(),
  };
  return {
    createDriver: () => driver,
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db: Db) => new PostgresIntrospector(db),
  };
}
