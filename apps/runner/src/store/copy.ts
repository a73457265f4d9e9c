// Moves whole tables between two databases of the same format.
import { sql } from "kysely";
import { type Db, TABLE_NAMES } from "./schema/tables.ts";
import { executeAsStored } from "./sealing/dialect.ts";
import type { Dialect, Store } from "./store.ts";

export type CopySource = Pick<Store, "db" | "dialect" | "now">;

type AnyRow = Record<string, unknown>;

const BATCH_ROWS = 200;
const BATCH_BYTES = 8 * 1024 * 1024;

/** These tables have rows even in a new database. */
const SEEDED = ["setting", "pool"];

/** Returns the first table that holds any of the user's data. */
export async function firstUsedTable(db: Db): Promise<string | undefined> {
  for (const table of TABLE_NAMES.filter((name) => !SEEDED.includes(name))) {
    if ((await sql`select 1 from ${sql.table(table)} limit 1`.execute(db)).rows.length > 0)
      return table;
  }
  return undefined;
}

/** Copies the source as it is at one instant over the target's tables, and counts the rows of each. Call it inside a long write. */
export async function copyTables(
  source: CopySource,
  target: Db,
  dialect: Dialect,
): Promise<Record<string, number>> {
  for (const table of SEEDED) await sql`delete from ${sql.table(table)}`.execute(target);

  const counts: Record<string, number> = {};
  await source.db.connection().execute(async (snapshot) => {
    await sql
      .raw(source.dialect === "sqlite" ? "begin deferred" : "begin isolation level repeatable read")
      .execute(snapshot);
    try {
      // The source waits while the target works.
      if (source.dialect === "postgres")
        await sql`set local idle_in_transaction_session_timeout = 0`.execute(snapshot);
      for (const table of TABLE_NAMES)
        counts[table] = await insertAll(target, table, readAll(snapshot, source.dialect, table));
    } finally {
      await sql`rollback`.execute(snapshot);
    }
  });
  if (dialect === "postgres") await advanceIdentities(target);
  return counts;
}

async function* readAll(db: Db, dialect: Dialect, table: string): AsyncGenerator<AnyRow> {
  if (dialect === "sqlite")
    return yield* db
      .selectFrom(sql.table(table).as("source"))
      .selectAll()
      .stream() as AsyncIterable<AnyRow>;
  await sql`declare source cursor for select * from ${sql.table(table)}`.execute(db);
  for (
    let rows: AnyRow[];
    (rows = (await executeAsStored(db, sql<AnyRow>`fetch 100 from source`.compile(db))).rows)
      .length > 0;
  )
    yield* rows;
  await sql`close source`.execute(db);
}

async function insertAll(db: Db, table: string, rows: AsyncIterable<AnyRow>): Promise<number> {
  let batch: AnyRow[] = [];
  let [bytes, count] = [0, 0];
  const flush = async (): Promise<void> => {
    if (batch.length > 0)
      await executeAsStored(
        db,
        db
          .insertInto(table as "setting")
          .values(batch as never)
          .compile(),
      );
    [batch, bytes] = [[], 0];
  };
  for await (const row of rows) {
    count++;
    batch.push({ ...row });
    for (const value of Object.values(row)) if (typeof value === "string") bytes += value.length;
    if (batch.length === BATCH_ROWS || bytes > BATCH_BYTES) await flush();
  }
  await flush();
  return count;
}

async function advanceIdentities(db: Db): Promise<void> {
  const { rows } = await sql<{ table: string; column: string }>`
    select table_name as table, column_name as column from information_schema.columns
    where table_schema = current_schema() and is_identity = 'YES'`.execute(db);
  for (const { table, column } of rows) {
    await sql`select setval(pg_get_serial_sequence(${table}, ${column}), max(${sql.ref(column)})) from ${sql.table(table)}`.execute(
      db,
    );
  }
}
