// A task holds its slot for as long as it has a lease. Clearing or marking it changes its state at
// once but leaves the lease, so nothing takes its place until its process is known to have stopped.
import { sql, type Updateable } from "kysely";
import { groupBy } from "../../group-by.ts";
import type { Db, Tables } from "../schema/tables.ts";
import { toSeal } from "../sealing/columns.ts";
import { allOf } from "../side-by-side.ts";
import { CACHED_ROWS, inBatches } from "./batches.ts";
import { cachedQuery } from "./cached-query.ts";
import { INSTANCE_COLUMNS, type InstanceRow, ofNewTry } from "./instances.ts";
import { sqlConstant } from "./sql-constant.ts";

export interface Lease {
  readonly id: number;
  readonly token: string;
}

export function leaseOf(row: { id: number; lease_token: string | null }): Lease {
  return { id: row.id, token: row.lease_token ?? "" };
}

/** An attempt is built from these columns. Each further one would slow every task. */
const TRY_COLUMNS = [
  "id",
  "run",
  "task_id",
  "map_index",
  "try_number",
  "tries_before",
  "clear_count",
  "resumes_try",
  "lease_token",
  "waiting_since",
  "ready_at",
  "queued_at",
  "started_at",
] as const;
export type LeasedRow = Pick<InstanceRow, (typeof TRY_COLUMNS)[number]> & { item?: string | null };

const HOLDER_COLUMNS = [
  "run",
  "dag_id",
  "task_id",
  "map_index",
  "pool",
  "pool_slots",
  "is_sensor",
  "queue",
  "state",
  "lease_owner",
] as const;
export type HolderRow = Pick<InstanceRow, (typeof HOLDER_COLUMNS)[number]>;

export async function leaseHolders(db: Db): Promise<HolderRow[]> {
  const { rows } = await cachedQuery(db, "leaseHolders", undefined, () =>
    db.selectFrom("task_instance").select(HOLDER_COLUMNS).where("lease_owner", "is not", null),
  );
  return rows;
}

export function findLeased(db: Db, { id, token }: Lease): Promise<InstanceRow | undefined> {
  return db
    .selectFrom("task_instance")
    .select(INSTANCE_COLUMNS)
    .where("id", "=", id)
    .where("lease_token", "=", token)
    .executeTakeFirst();
}

export function leasesOf(db: Db, owner: string): Promise<InstanceRow[]> {
  return db
    .selectFrom("task_instance")
    .select(INSTANCE_COLUMNS)
    .where("lease_owner", "=", owner)
    .execute();
}

/**
 * Leases tasks and begins their tries: ready ones, each under a token made from `token`, or queued
 * ones by their deliveries. Tasks whose state has changed are left out. The order is kept.
 */
export async function startTries(
  db: Db,
  tasks: { ids: readonly number[]; token: string } | { deliveries: readonly Lease[] },
  owner: string,
  now: number,
): Promise<LeasedRow[]> {
  const ids = "ids" in tasks ? tasks.ids : tasks.deliveries.map(({ id }) => id);
  if (ids.length === 0) return [];
  const { rows } = await cachedQuery(
    db,
    "startTries",
    { tasks, ids, owner, now },
    ({ tasks, ids, owner, now }) => {
      const update = db
        .updateTable("task_instance")
        .set({
          state: "running",
          lease_owner: owner,
          try_number: sql`try_number + 1 - resumes_try`,
          started_at: ofNewTry("started_at", now),
          waiting_since: sql`coalesce(waiting_since, ${now})`,
          ended_at: null,
        })
        .where("id", "in", ids)
        // A runner that was taken for dead may wake in the middle of a step. Its new tries would be lost too.
        .where(sql<boolean>`exists (select 1 from process where process.id = ${owner})`)
        .returning([...TRY_COLUMNS, "item"]);
      return "ids" in tasks
        ? update
            .set({
              lease_token: sql`${tasks.token} || '-' || id`,
              queued_at: ofNewTry("queued_at", now),
            })
            .where("state", "=", sqlConstant("scheduled"))
            .where("lease_token", "is", null)
        : update.where("state", "=", sqlConstant("queued")).where(
            "lease_token",
            "in",
            tasks.deliveries.map(({ token }) => token),
          );
    },
  );
  return rows.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

const RELEASED = { lease_token: null, lease_owner: null };

export interface Settlement {
  readonly lease: Lease;
  readonly fields: Updateable<Tables["task_instance"]>;
}

/** Ends attempts, and gives those that it ended. The others' leases are gone, or their tasks were changed. */
export async function settleIfHeld<End extends Settlement>(
  db: Db,
  ends: readonly End[],
): Promise<End[]> {
  // As a rule only the results differ. A late report may name the task of another, and goes alone.
  const groups = groupBy(ends, (end) => [
    ends.find(({ lease }) => lease.id === end.lease.id) === end
      ? JSON.stringify({ ...end.fields, result: null })
      : end,
  ]);
  const writes: Promise<End[]>[] = [];
  for (const alike of groups.values())
    for (const batch of inBatches(alike, CACHED_ROWS)) writes.push(settleAlike(db, batch));
  return (await allOf(writes)).flat();
}

async function settleAlike<End extends Settlement>(db: Db, ends: readonly End[]): Promise<End[]> {
  const values = {
    fields: ends[0]?.fields,
    ids: ends.map(({ lease }) => lease.id),
    tokens: ends.map(({ lease }) => lease.token),
    results: ends.map(({ fields }) => fields.result ?? null),
  };
  const { rows } = await cachedQuery(db, "settle", values, ({ fields, ids, tokens, results }) => {
    const cases = results.map((result, at) => sql` when ${ids[at]} then ${toSeal(result)}`);
    return db
      .updateTable("task_instance")
      .set({ ...fields, ...RELEASED, result: sql`case id${sql.join(cases, sql``)} end` })
      .where("id", "in", ids)
      .where("lease_token", "in", tokens)
      .where("state", "=", sqlConstant("running"))
      .returning("id");
  });
  return ends.filter(({ lease }) => rows.some(({ id }) => id === lease.id));
}

/** Gives a lease back and leaves the task's state alone. */
export async function releaseIfHeld(db: Db, { id, token }: Lease): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("task_instance")
    .set(RELEASED)
    .where("id", "=", id)
    .where("lease_token", "=", token)
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}
