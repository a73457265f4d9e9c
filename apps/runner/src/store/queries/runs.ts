import { notFound } from "@millrace/core/engine";
import { type Insertable, sql, type Updateable } from "kysely";
import type { Db, Row, RunRow, Tables } from "../schema/tables.ts";
import { waitingRepeats } from "./backfill-runs.ts";
import { cachedQuery, cachedWrite } from "./cached-query.ts";
import { setAsideIds } from "./faults.ts";
import { sqlConstant } from "./sql-constant.ts";

const QUEUED = sqlConstant("queued");
const RUNNING = sqlConstant("running");

/** Returns undefined if the DAG has a run with this id already. */
export async function insertRun(
  db: Db,
  run: Insertable<Tables["run"]>,
): Promise<RunRow | undefined> {
  const { rows } = await cachedQuery(db, "insertRun", run, (run) =>
    db
      .insertInto("run")
      .values(run)
      .onConflict((conflict) => conflict.columns(["dag_id", "run_id"]).doNothing())
      .returningAll(),
  );
  return rows[0];
}

export async function findRunByKey(db: Db, id: number): Promise<RunRow | undefined> {
  const { rows } = await cachedQuery(db, "findRunByKey", id, (id) =>
    db.selectFrom("run").selectAll().where("id", "=", id),
  );
  return rows[0];
}

export async function getRun(db: Db, id: number): Promise<RunRow> {
  return (await findRunByKey(db, id)) ?? refuseGoneRun();
}

function refuseGoneRun(): never {
  throw notFound("run/unknown", "The run is gone.", "It was cleaned away just now.");
}

export type RunReader = (id: number) => Promise<RunRow>;

/** Readers that are given the same of these share their reads. */
export type RunReads = Map<number, Promise<{ rows: RunRow[] }>>;

/**
 * Reads each run once, for a stretch of work that changes none. The first read brings the runs of
 * `expected` too, unless savepoints are telling a broken run from the others.
 */
export function runReader(
  { db, savepoint }: { db: Db; savepoint?: unknown },
  expected: readonly { run: number }[] = [],
  earlier?: RunReads,
): RunReader {
  const others = savepoint ? [] : expected.map(({ run }) => run);
  const reads: RunReads = (!savepoint && earlier) || new Map();
  return async (id) => {
    if (!reads.has(id)) {
      const ids = [...new Set([id, ...others])].filter((one) => !reads.has(one));
      const read = cachedQuery(db, "readRuns", ids, (ids) =>
        db.selectFrom("run").selectAll().where("id", "in", ids),
      );
      for (const one of ids) reads.set(one, read);
    }
    return (await reads.get(id))?.rows.find((run) => run.id === id) ?? refuseGoneRun();
  };
}

export function findRun(db: Db, dagId: string, runId: string): Promise<RunRow | undefined> {
  return db
    .selectFrom("run")
    .selectAll()
    .where("dag_id", "=", dagId)
    .where("run_id", "=", runId)
    .executeTakeFirst();
}

/** The write fails unless the run is still in the given state. */
export function updateRun(
  db: Db,
  { id, state }: Pick<RunRow, "id" | "state">,
  fields: Updateable<Tables["run"]>,
): Promise<void> {
  const values = { id, state, fields };
  const update = ({ id, state, fields }: typeof values) =>
    db.updateTable("run").set(fields).where("id", "=", id).where("state", "=", state);
  return cachedWrite(db, "updateRun", values, update, 1);
}

const RUNNING_COLUMNS = [
  "id",
  "run_id",
  "backfill",
  "interval_start",
  "awaits_start",
  "past_changed",
  "is_parked",
] as const;

/** Lists the runs that count against `maxActiveRuns`. Test runs do not. */
export async function runningRuns(
  db: Db,
  dagId: string,
): Promise<Pick<RunRow, (typeof RUNNING_COLUMNS)[number]>[]> {
  const { rows } = await cachedQuery(db, "runningRuns", dagId, (dagId) =>
    db
      .selectFrom("run")
      .select(RUNNING_COLUMNS)
      .where("dag_id", "=", dagId)
      .where("state", "=", RUNNING)
      .where("test_owner", "is", null),
  );
  return rows;
}

/** Lists the next queued runs: one backfill's by interval, or with null all others by arrival. */
export async function queuedRuns(
  db: Db,
  filter: {
    dagId: string;
    backfill: number | null;
    onlyByHand?: boolean;
    /** This leaves out the runs that a fault has set aside. */
    onlyStartable?: boolean;
    backwards?: boolean;
    /** This lists only the runs of earlier intervals, and by interval. */
    before?: number;
    limit: number;
  },
): Promise<RunRow[]> {
  const { onlyByHand = false, onlyStartable = false, backwards = false, limit } = filter;
  const name = `queuedRuns ${onlyByHand} ${onlyStartable} ${backwards} ${limit}`;
  const values = {
    dagId: filter.dagId,
    backfill: filter.backfill ?? undefined,
    before: filter.before,
  };
  const { rows } = await cachedQuery(db, name, values, ({ dagId, backfill, before }) =>
    db
      .selectFrom("run")
      .selectAll()
      .where("dag_id", "=", dagId)
      .where("state", "=", QUEUED)
      .where("backfill", backfill === undefined ? "is" : "=", backfill ?? null)
      .$if(onlyStartable, (query) => query.where("id", "not in", setAsideIds("run")))
      .$if(onlyByHand, (query) =>
        query.where((eb) =>
          eb.or([
            eb("type", "not in", ["scheduled", "asset_triggered"]),
            eb("started_at", "is not", null),
          ]),
        ),
      )
      .$if(before !== undefined, (query) => query.where("interval_start", "<", before as number))
      .orderBy(
        backfill === undefined && before === undefined ? "id" : "interval_start",
        backwards ? "desc" : "asc",
      )
      .limit(sqlConstant(limit)),
  );
  return rows;
}

/** Leaves out a backfill whose cancel is still being fed in. */
export function backfillsWithQueuedRuns(db: Db, dagId: string): Promise<Row<"backfill">[]> {
  return db
    .selectFrom("backfill")
    .selectAll()
    .where("dag_id", "=", dagId)
    .where(
      "id",
      "not in",
      db
        .selectFrom("bulk_change")
        .select("backfill")
        .where("kind", "=", "cancel")
        .$narrowType<{ backfill: number }>(),
    )
    .where((eb) =>
      eb.or([
        eb.exists(
          eb
            .selectFrom("run")
            .select("run.id")
            .whereRef("run.backfill", "=", "backfill.id")
            .where("run.state", "=", QUEUED),
        ),
        eb.exists(
          waitingRepeats(db)
            .select("entry.run")
            .where("entry.backfill", "=", sql.ref<number>("backfill.id")),
        ),
      ]),
    )
    .orderBy("id")
    .execute();
}

export function runsUnderTest(db: Db, owner: string): Promise<RunRow[]> {
  return db
    .selectFrom("run")
    .selectAll()
    .where("test_owner", "=", owner)
    .where("state", "=", RUNNING)
    .execute();
}

/** Tells whether a run of this test is under way, or one of its callbacks is pending. */
export async function hasTestWork(db: Db, owner: string): Promise<boolean> {
  if ((await runsUnderTest(db, owner)).length > 0) return true;
  return (
    (await db
      .selectFrom("callback")
      .select("id")
      .where("test_owner", "=", owner)
      .limit(sqlConstant(1))
      .executeTakeFirst()) !== undefined
  );
}

/** Finds the oldest queued run, or else the oldest running one. Tests do not count. */
export async function firstOpenRun(db: Db, dagId: string): Promise<RunRow | undefined> {
  const oldest = (state: typeof QUEUED | typeof RUNNING): Promise<RunRow | undefined> =>
    db
      .selectFrom("run")
      .selectAll()
      .where("dag_id", "=", dagId)
      .where("state", "=", state)
      .where("test_owner", "is", null)
      .orderBy("id")
      .limit(sqlConstant(1))
      .executeTakeFirst();
  return (await oldest(QUEUED)) ?? (await oldest(RUNNING));
}
