import type { Migration } from "../migration.ts";

/** Adds run timeouts, teardowns after a stop, waits for the previous run, and tasks of several slots. */
export const runRules: Migration = ({ run }) =>
  run(`
    alter table run add column timeout_at bigint;
    alter table run add column timed_out integer not null default 0;
    alter table run add column ends_as text;
    alter table run add column awaits_start bigint;
    alter table run add column past_changed integer not null default 0;
    alter table run add column is_parked integer not null default 0;
    create index run_timeout on run (timeout_at) where timeout_at is not null;
    create index run_awaiting on run (dag_id, awaits_start) where awaits_start is not null;

    alter table task_instance add column pool_slots integer not null default 1
  `);
