import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import type { Context } from "../measurement.ts";
import type { Project } from "./project.ts";

/** Runs one statement. Times, counts and ids come back as numbers. */
export type Query = <Row = Record<string, number>>(text: string) => Promise<Row[]>;

export function openPostgres({ defer }: Context, url: string, schema = "public"): Query {
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC])
    types.setTypeParser(type, Number);
  // A pool, so that it reconnects after the server was restarted.
  const pool = new pg.Pool({
    connectionString: url,
    max: 1,
    types,
    options: `-c search_path=${schema}`,
  }).on("error", () => {});
  defer(() => pool.end());
  return async (text) => (await pool.query(text)).rows;
}

/** The project's store, past the command, to see what is durable. A command must have created it. */
export function openStore(context: Context, project: Project): Query {
  const url = project.env.MILLRACE_DATABASE_URL;
  if (url) return openPostgres(context, url, "millrace");
  const database = new DatabaseSync(project.path(".millrace/millrace.db"));
  database.exec("pragma busy_timeout = 30000");
  context.defer(() => database.close());
  return async (text) => database.prepare(text).all();
}
