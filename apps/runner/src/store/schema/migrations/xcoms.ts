import type { Migration } from "../migration.ts";

/** Adds what tasks of other runtimes keep beside their results, and runs that have no date. */
export const xcoms: Migration = ({ run }) =>
  run(`
    create table xcom (
      run bigint not null references run (id) on delete cascade,
      task_id text not null, key text not null, map_index integer not null,
      try_number integer not null, clear_count integer not null,
      result text not null, masked_result text,
      primary key (run, task_id, map_index, key)
    );

    create table checkpoint (
      owner text not null, key text not null,
      run bigint references run (id) on delete cascade, expires_at bigint, result text not null,
      primary key (owner, key)
    );
    create index checkpoint_of_run on checkpoint (run) where run is not null;

    alter table run add column is_dated integer not null default 1;
    alter table asset_event add column event_extra text
  `);
