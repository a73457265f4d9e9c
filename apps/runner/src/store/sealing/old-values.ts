// Seals what an earlier release stored in clear. That needs the key and may take minutes, so it is no
// part of the migration. It goes on where it was cut off, and clear values stay readable meanwhile.
import { type RawBuilder, sql } from "kysely";
import { isStall } from "../drivers/stalls.ts";
import { putSetting, readSetting } from "../queries/settings.ts";
import { rewriteFile } from "../reclaim.ts";
import type { Db } from "../schema/tables.ts";
import type { Store } from "../store.ts";
import { toSeal } from "./columns.ts";
import { executeAsStored } from "./dialect.ts";

/** This setting holds a `Place` for as long as anything is left to do. */
const SETTING = "clear_values";

const TABLES = [
  { table: "bulk_change", keys: ["id"], columns: ["work"] },
  { table: "run", keys: ["id"], columns: ["conf", "params"] },
  { table: "task_instance", keys: ["id"], columns: ["item", "result"] },
  {
    table: "task_try",
    keys: ["run", "task_id", "map_index", "try_number"],
    columns: ["rendered", "tables", "masked_result"],
  },
] as const;

const BATCH_ROWS = 1000;
const BATCH_BYTES = 8 * 2 ** 20;

type RowKey = (string | number)[];

/** All tables before this one are sealed, and its rows up to the key. */
interface Place {
  readonly table: number;
  readonly after?: RowKey;
}

export async function hasClearValues(db: Db): Promise<boolean> {
  return (await readSetting(db, SETTING)) !== undefined;
}

/** Resolves to false if the old bytes could not be wiped from the database's files yet. */
export async function sealOldValues(store: Store): Promise<boolean> {
  while (await store.write(({ db }) => sealBatch(db), { durable: false, isLong: true }));
  if (!(await wipeOldRows(store))) return false;
  await store.write(({ db }) => db.deleteFrom("setting").where("key", "=", SETTING).execute());
  return true;
}

/** Returns false once no row is left. */
async function sealBatch(db: Db): Promise<boolean> {
  const place = JSON.parse((await readSetting(db, SETTING)) ?? "null") as Place | null;
  const next = place && TABLES[place.table];
  if (!next) return false;
  const table = sql.table(next.table);
  const refs = (names: readonly string[]) => sql.join(names.map((name) => sql.ref(name)));
  const keys = refs(next.keys);
  const keyOf = (row: Record<string, unknown>) => next.keys.map((key) => row[key]) as RowKey;
  // Postgres would take a bound number in a list of values for text.
  const literal = (key: RowKey): RawBuilder<unknown> =>
    sql.join(key.map((part) => (typeof part === "number" ? sql.lit(part) : part)));
  const rest = sql`from ${table} where ${place.after ? sql`(${keys}) > (${literal(place.after)})` : sql`true`} order by ${keys}`;

  const lengths = next.columns.map((name) => sql`coalesce(octet_length(${sql.ref(name)}), 0)`);
  const sizes = await sql<{ bytes: number }>`
    select ${sql.join(lengths, sql` + `)} as bytes ${rest} limit ${BATCH_ROWS}`.execute(db);
  let total = 0;
  const count = sizes.rows.filter(({ bytes }) => (total += bytes) <= BATCH_BYTES).length || 1;
  const select = sql<Record<string, string | null>>`
    select ${keys}, ${refs(next.columns)} ${rest} limit ${count}`;
  // A test may have sealed its values meanwhile, with a key of its own.
  const { rows } = await executeAsStored(db, select.compile(db));

  const values = rows
    .filter((row) => next.columns.some((name) => row[name] !== null))
    .map(
      (row) =>
        sql`(${literal(keyOf(row))}, ${sql.join(next.columns.map((name) => toSeal(row[name] ?? null)))})`,
    );
  if (values.length > 0) {
    const pairs = [...next.keys, ...next.columns].map(
      (name, index) => sql`${sql.ref(name)} = ${sql.ref(`column${index + 1}`)}`,
    );
    await sql`update ${table} set ${sql.join(pairs.slice(next.keys.length))}
      from (values ${sql.join(values)}) as given
      where ${sql.join(pairs.slice(0, next.keys.length), sql` and `)}`.execute(db);
  }
  const last = rows.at(-1);
  const reached: Place = last ? { ...place, after: keyOf(last) } : { table: place.table + 1 };
  await putSetting(db, SETTING, JSON.stringify(reached));
  return true;
}

/** An update leaves the old bytes in free pages and in the log, and Postgres keeps samples for its planner. */
async function wipeOldRows({ db, dialect }: Store): Promise<boolean> {
  if (dialect === "sqlite") return rewriteFile(db);
  try {
    for (const { table, columns } of TABLES) {
      // This copies only the current rows. A full vacuum would keep the old ones for as long as any
      // transaction that began before the update is open, even in another database.
      const [name, column] = [sql.table(table), sql.ref(columns[0])];
      await sql`alter table ${name} alter ${column} type text using ${column} || ''`.execute(db);
      await sql`analyze ${name}`.execute(db);
    }
    return true;
  } catch (error) {
    if (isStall(error)) return false;
    throw error;
  }
}
