// A task holds its slot for as long as it has a lease. Clearing or marking it changes its state at
// once but leaves the lease, so nothing takes its place until its process is known to have stopped.
import { sql } from "kysely";
import type { Db } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";
import { INSTANCE_COLUMNS, type InstanceRow, type InstanceUpdate } from "./instances.ts";
import { literal } from "./literals.ts";

export interface Lease {
  readonly id: number;
  readonly token: string;
}

/** What a try is begun from. Each further column is a cost on every task. */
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
  "started_at",
] as const;
export type LeasedRow = Pick<InstanceRow, (typeof TRY_COLUMNS)[number]> & { item?: string | null };

/** What the search for ready tasks steps over. */
export interface Exclusions {
  readonly pools: string[];
  readonly dags: string[];
  readonly maps: { run: number; taskId: string }[];
  readonly ids: number[];
}

const READY_COLUMNS = ["id", "run", "dag_id", "task_id", "map_index", "pool", "queue"] as const;
export type ReadyRow = Pick<InstanceRow, (typeof READY_COLUMNS)[number]>;

export async function readyInstances(
  db: Db,
  { testOwner, queues }: { testOwner: string | null; queues?: readonly string[] },
  skip: Exclusions,
  limit: number,
): Promise<ReadyRow[]> {
  // One list, since SQLite refuses a thousand conditions.
  const maps = [...new Set(skip.maps.map(({ run, taskId }) => `${run} ${taskId}`))];
  const values = { ...skip, maps, queues, owner: testOwner ?? undefined };
  const { rows } = await cachedQuery(
    db,
    `readyInstances ${limit}`,
    values,
    ({ pools, dags, ids, maps, queues, owner }) => {
      let query = db
        .selectFrom("task_instance")
        .select(READY_COLUMNS)
        .where("state", "=", literal("scheduled"))
        .where("test_owner", owner ? "=" : "is", owner ?? null);
      if (queues) query = query.where("queue", "in", queues);
      if (pools.length > 0) query = query.where("pool", "not in", pools);
      if (dags.length > 0) query = query.where("dag_id", "not in", dags);
      if (ids.length > 0) query = query.where("id", "not in", ids);
      if (maps.length > 0) query = query.where(sql<string>`run || ' ' || task_id`, "not in", maps);
      return query.orderBy("lane").orderBy("priority", "desc").orderBy("id").limit(literal(limit));
    },
  );
  return rows;
}

export type HolderRow = ReadyRow & Pick<InstanceRow, "state" | "lease_token" | "lease_owner">;

export async function leaseHolders(db: Db): Promise<HolderRow[]> {
  const { rows } = await cachedQuery(db, "leaseHolders", undefined, () =>
    db
      .selectFrom("task_instance")
      .select([...READY_COLUMNS, "state", "lease_token", "lease_owner"])
      .where("lease_owner", "is not", null),
  );
  return rows;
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
 * ones by their deliveries. Those that are no longer so are left out. The order is kept.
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
          started_at: sql`case when resumes_try = 1 then started_at else ${now} end`,
          waiting_since: sql`coalesce(waiting_since, ${now})`,
          ended_at: null,
        })
        .where("id", "in", ids)
        .returning([...TRY_COLUMNS, "item"]);
      return "ids" in tasks
        ? update
            .set({ lease_token: sql`${tasks.token} || '-' || id` })
            .where("state", "=", literal("scheduled"))
            .where("lease_token", "is", null)
        : update.where("state", "=", literal("queued")).where(
            "lease_token",
            "in",
            tasks.deliveries.map(({ token }) => token),
          );
    },
  );
  return rows.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

const RELEASED = { lease_token: null, lease_owner: null };

/** Ends a try. False when the lease is gone or someone changed the task's state meanwhile. */
export async function settleIfHeld(db: Db, lease: Lease, fields: InstanceUpdate): Promise<boolean> {
  const { numAffectedRows } = await cachedQuery(
    db,
    "settleIfHeld",
    { lease, fields },
    ({ lease, fields }) =>
      db
        .updateTable("task_instance")
        .set({ ...fields, ...RELEASED })
        .where("id", "=", lease.id)
        .where("lease_token", "=", lease.token)
        .where("state", "=", literal("running")),
  );
  return numAffectedRows === 1n;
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
