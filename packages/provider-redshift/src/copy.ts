import type { MillraceError } from "@millrace/core";
import type { kit } from "@millrace/provider-postgres";
import { literal } from "./dialect.ts";
import { explainCopyFailure } from "./system-tables.ts";

export interface CopySource {
  readonly uri: string;
  readonly isManifest: boolean;
  /** From `accessClause`. */
  readonly access: string;
  /** Absent for Parquet. */
  readonly csv?: { readonly header: boolean; readonly nullAs: string };
}

function copyStatement(table: string, { uri, isManifest, access, csv }: CopySource): string {
  // Without ROUNDEC extra decimals are cut off, and the default time format is not ISO 8601.
  const format = csv
    ? `csv ignoreheader ${Number(csv.header)} null as ${literal(csv.nullAs)} roundec timeformat 'auto'`
    : "parquet";
  const manifest = isManifest ? " manifest" : "";
  // A temporary table gains nothing from the analysis that COPY runs on an empty one.
  const analysis = `${csv ? "compupdate off " : ""}statupdate off`;
  return `copy ${table} from ${literal(uri)} ${access}${manifest} format as ${format} ${analysis}`;
}

export async function countRows(session: kit.Session, from: string): Promise<number> {
  return Number((await session.run(`select count(*) from ${from}`)).rows[0]?.[0]);
}

/** Fills an empty temporary table, outside any transaction, and counts its rows. */
export async function copyInto(
  { session, plan }: kit.LoadJob,
  table: string,
  source: CopySource,
): Promise<number> {
  await session.run(copyStatement(table, source)).catch(async (error: MillraceError) => {
    throw await explainCopyFailure(session, table, plan.title, error);
  });
  return countRows(session, table);
}
