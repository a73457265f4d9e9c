import type { Db } from "../schema/tables.ts";

export interface Bundle {
  readonly hash: string;
  readonly code: string;
  /** `sources` and `inputs` are JSON. */
  readonly sources: string;
  readonly inputs?: string;
}

export async function insertBundle(db: Db, bundle: Bundle): Promise<void> {
  await db
    .insertInto("bundle")
    .values(bundle)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export function readBundle(db: Db, hash: string): Promise<Required<Bundle>> {
  return db.selectFrom("bundle").selectAll().where("hash", "=", hash).executeTakeFirstOrThrow();
}
