import { sql } from "kysely";
import type { Page, Paging } from "../../paging.ts";
import type { Db, Row } from "../schema/tables.ts";
import type { Tx } from "../store.ts";
import { readPage } from "./paging.ts";

type AuditRow = Row<"audit">;
type Author = Pick<AuditRow, "actor" | "via">;

export interface Change {
  /** An action is named after the command that does the same, such as "dags pause". */
  readonly action: string;
  readonly target: string;
  readonly detail?: string;
}

const MAX_LENGTH = 1000;

export async function recordChange(tx: Tx, { actor, via }: Author, change: Change): Promise<void> {
  const { action, target, detail = "" } = change;
  await tx.db
    .insertInto("audit")
    .values({
      created_at: tx.now,
      actor,
      via,
      action,
      target: target.slice(0, MAX_LENGTH),
      detail: detail.slice(0, MAX_LENGTH),
    })
    .execute();
}

/** Lists the audit entries that match the search, newest first. */
export function listChanges(db: Db, search: string, paging: Paging): Promise<Page<AuditRow>> {
  const pattern = `%${search.replace(/[!%_]/g, "!$&")}%`;
  const text = sql`actor || ' ' || action || ' ' || target || ' ' || detail`;
  return readPage(
    db
      .selectFrom("audit")
      .selectAll()
      .$if(search !== "", (query) =>
        query.where(sql<boolean>`lower(${text}) like lower(${pattern}) escape '!'`),
      )
      .orderBy("id", "desc"),
    paging,
  );
}
