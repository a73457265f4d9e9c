// A vacuum needs a few free pages before it can free any. A table holds some back for `db clean`.
import { sql } from "kysely";
import type { Db } from "../schema/tables.ts";

/** The reserve table holds no data, so backups leave it out. */
export const RESERVE_TABLE = "reserve";

/** The table's pages are nearly empty, so it takes 2 MiB and is quick to fill. */
export async function keepReserveTable(db: Db): Promise<void> {
  await sql`create table if not exists ${sql.table(RESERVE_TABLE)} with (fillfactor = 10)
    as select generate_series(1, 5600) as filler`.execute(db);
}

export async function dropReserveTable(db: Db): Promise<void> {
  await sql`drop table if exists ${sql.table(RESERVE_TABLE)}`.execute(db);
}
