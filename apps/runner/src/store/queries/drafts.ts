import type { Db, Row } from "../schema/tables.ts";

/** A draft is a version that was tested from a folder that is not deployed. Drafts count down from -1. */
export function isDraft({ number }: { readonly number: number }): boolean {
  return number < 0;
}

/** Lists a DAG's drafts, newest first. */
export function listDrafts(
  db: Db,
  dagId: string,
): Promise<Pick<Row<"dag_version">, "id" | "number" | "bundle_hash">[]> {
  return db
    .selectFrom("dag_version")
    .select(["id", "number", "bundle_hash"])
    .where("dag_id", "=", dagId)
    .where("number", "<", 0)
    .orderBy("number")
    .execute();
}
