import type { Migration } from "../migration.ts";

/** Tells the items of a mapped group that wait for the window from those that wait for a parent. */
export const mappedGroups: Migration = ({ run }) =>
  run(`
    alter table task_instance add column is_ready integer not null default 0;
    create index item_ready on task_instance (run, task_id, map_index)
      where is_ready = 1 and state = 'pending'`);
