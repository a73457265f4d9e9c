import { sql } from "kysely";
import type { Db, Row } from "../schema/tables.ts";
import type { Store, Tx } from "../store.ts";
import { type Page, type Paging, readPage } from "./paging.ts";

export type AuditRow = Row<"audit">;
export type Actor = Pick<AuditRow, "actor" | "via">;

export interface Change {
  /** Named as the command that does the same, such as "dags pause". */
  readonly action: string;
  readonly target: string;
  readonly detail?: string;
}

const MAX_LENGTH = 1000;

export async function recordChange(tx: Tx, { actor, via }: Actor, change: Change): Promise<void> {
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

/** A store whose writes also record the change, so that neither is stored without the other. */
export function withAudit(store: Store, actor: Actor, change: Change): Store {
  return {
    ...store,
    write: (work, options) =>
      store.write(async (tx) => {
        const result = await work(tx);
        await recordChange(tx, actor, change);
        tx.announce("progress");
        return result;
      }, options),
  };
}

/** Newest first. */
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
