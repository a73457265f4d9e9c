import { readdirSync, readFileSync } from "node:fs";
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

async function postgresFiles(url) {
  await query(url, "checkpoint");
  const rows = await query(
    url,
    `select pg_read_binary_file(pg_relation_filepath(oid)) as bytes from pg_class
    where relkind in ('r', 't') and relnamespace in ('millrace'::regnamespace, 'pg_toast'::regnamespace)`,
  );
  return rows.map(({ bytes }) => bytes);
}
