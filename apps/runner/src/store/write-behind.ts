import type { Compilable, CompiledQuery } from "kysely";
import type { Db } from "./schema/tables.ts";

export interface WriteBehind extends CompiledQuery {
  /** This marks a statement whose answer nobody waits for. */
  readonly behind?: { readonly rows?: number };
}

/**
 * Sends a write of a transaction without waiting for its answer, so on Postgres it costs no round
 * trip. If it fails, or changes another number of rows than `rows`, the transaction fails.
 */
export async function writeBehind(
  db: Db,
  query: Compilable | CompiledQuery,
  rows?: number,
): Promise<void> {
  const compiled = "compile" in query ? query.compile() : query;
  const marked: WriteBehind = { behind: { rows }, ...compiled };
  const { numAffectedRows } = await db.executeQuery(marked);
  if (numAffectedRows !== undefined) checkRowCount(marked, Number(numAffectedRows));
}

export function checkRowCount({ behind, sql }: WriteBehind, changed: number): void {
  if (behind?.rows === undefined || behind.rows === changed) return;
  const start = sql.split(" ", 2).join(" ");
  throw new Error(`${start} found ${changed} of ${behind.rows} rows in the state that it expects.`);
}
