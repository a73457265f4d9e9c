import { isoTime } from "../iso-time.ts";
import { mapPage, pageOf, type Paging, UNPAGED } from "../paging.ts";
import { parseStamps } from "../pid-stamps.ts";
import type { Runner } from "../runner.ts";
import { hasLiveScheduler, liveProcesses } from "../runs/live-processes.ts";
import { leaseHolders } from "../store/queries/leases.ts";
import { defineView } from "./view.ts";

/** Lists the schedulers, workers and web servers that are alive. */
export const viewProcesses = defineView(
  async ({ store }, paging: Paging = UNPAGED) => {
    const holders = await leaseHolders(store.db);
    return mapPage(pageOf(await liveProcesses(store.db, await store.now()), paging), (row) => ({
      id: row.id,
      role: row.role,
      hostname: row.host,
      pid: parseStamps(row.pids)[0]?.pid ?? null,
      queues: JSON.parse(row.queues) as string[],
      slots: row.slots,
      running: holders.filter(({ lease_owner }) => lease_owner === row.id).length,
      start_date: isoTime(row.started_at),
      latest_heartbeat: isoTime(row.beat_at),
    }));
  },
  ["queues", "latest_heartbeat"],
);

export async function isSchedulerRunning({ store }: Runner): Promise<boolean> {
  return hasLiveScheduler(store.db, await store.now());
}
