import { readdirSync, readFileSync } from "node:fs";
import { sql } from "kysely";
import { SEALED_COLUMNS } from "../src/store/sealing/columns.ts";
import { query } from "./postgres.ts";

/** Lists those of the texts that lie in the bytes of the project's database, deleted rows included. */
export async function clearValuesIn(project, texts) {
  const url = project.env.MILLRACE_DATABASE_URL;
  const files = url
    ? await postgresFiles(url)
    : readdirSync(project.path(".millrace"))
        .filter((name) => /^millrace\.db(-wal)?$/.test(name))
        .map((name) => readFileSync(project.path(`.millrace/${name}`)));
  return texts.filter((text) => files.some((bytes) => bytes.includes(text)));
}

/** Lists the sealed columns that hold a value in clear, as after raw SQL without `toSeal`. */
export async function columnsInClear(db) {
  const found = [];
  for (const [table, columns] of Object.entries(SEALED_COLUMNS)) {
    for (const column of Object.keys(columns)) {
      const { rows } = await sql`select 1 from ${sql.table(table)}
        where ${sql.ref(column)} not like 'sealed:%' and ${sql.ref(column)} <> '{}' limit 1`.execute(
        db,
      );
      if (rows.length > 0) found.push(`${table}.${column}`);
    }
  }
  return found;
}

async function postgresFiles(url) {
  await query(url, "checkpoint");
  const rows = await query(
    url,
    `select pg_read_binary_file(pg_relation_filepath(oid)) as bytes from pg_class
    where relkind in ('r', 't') and relnamespace in ('millrace'::regnamespace, 'pg_toast'::regnamespace)`,
  );
  return rows.map(({ bytes }) => bytes);
}
