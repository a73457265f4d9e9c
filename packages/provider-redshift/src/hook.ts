import type { Columns, HookType, Load, Table } from "@millrace/core";
import { kit, type Queries } from "@millrace/provider-postgres";
import { REDSHIFT } from "./dialect.ts";
import { type CopyOptions, loadFiles } from "./load-files.ts";
import { loadRows, type StageOption } from "./load-rows.ts";
import type { Stage } from "./stage.ts";
import { type Unloaded, type UnloadOptions, unloadQuery } from "./unload.ts";

export interface RedshiftHook extends Queries {
  /**
   * Batched, bound inserts; give a `stage` for large tables. varchar lengths count bytes.
   *
   * @example await db.load(people, { from: [{ name: "Mina" }], mode: "replace" })
   */
  load<C extends Columns>(
    table: Table<C>,
    load: NoInfer<Load<C>> & StageOption,
  ): Promise<{ rowCount: number }>;
  /** Loads objects that are in S3 already. With a `stage`, it writes a manifest of exact keys. */
  copyFromS3<C extends Columns>(
    table: Table<C>,
    copy: NoInfer<CopyOptions<C>> & { stage?: Stage },
  ): Promise<{ rowCount: number }>;
  /** Has the cluster write a query's result to S3. */
  unload(options: UnloadOptions): Promise<Unloaded>;
  /** Commits when `work` resolves, rolls back when it throws. */
  transaction<T>(work: (tx: RedshiftTransaction) => Promise<T>): Promise<T>;
}

/** Without COPY, whose checks read system tables that a transaction cannot safely try. */
export type RedshiftTransaction = Omit<RedshiftHook, "transaction" | "copyFromS3">;

function verbsOn(sessions: kit.Sessions): RedshiftTransaction {
  return {
    ...kit.queriesOn(sessions),
    load: (table, options) => loadRows(sessions, table, options),
    unload: (options) => unloadQuery(sessions, options),
  };
}

export const redshift: HookType<RedshiftHook> = kit.defineDatabaseHook<RedshiftHook>(
  REDSHIFT,
  (pool) => ({
    ...verbsOn(pool),
    copyFromS3: (table, options) => loadFiles(pool, table, options),
    transaction: (work) => kit.transact(pool, (inside) => work(verbsOn(inside))),
  }),
);
