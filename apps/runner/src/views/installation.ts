// The state of the database and of what the DAGs need, for `doctor` and `db`.
import type { Runner } from "../runner.ts";
import { SCHEMA_VERSION } from "../store/schema/migrate.ts";

export const STORE_FORMAT = SCHEMA_VERSION;

/** Throws unless the database takes a write soon. Gives the name of its kind. */
export function probeDatabase({ store }: Runner): Promise<string> {
  return store.write(async () => (store.dialect === "sqlite" ? "SQLite" : "Postgres"), {
    lockWaitMs: 3000,
  });
}

/** Throws if something is stored that this process cannot decrypt. */
export function checkSecretKey({ vault }: Runner): Promise<void> {
  return vault.checkKey();
}
