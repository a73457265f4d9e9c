import type { Migration } from "../migration.ts";

/** Adds the state that DAGs keep between runs, and the tries that wait until they are woken. */
export const stateAndWaits: Migration = ({ run, serial }) =>
  run(`
    alter table run add column state_as_of bigint;
    alter table run add column state_outcome text;
    alter table run add column is_awaited integer not null default 0;
    alter table run add column previous_success text;
    create index run_by_state_read on run (dag_id, state_as_of) where state_as_of is not null;
    create index run_succeeded on run (dag_id, interval_start, id) where state = 'success';
    create index claim_succeeded on interval_claim (dag_id, interval_start)
      where cleaned_state = 'success';

    create table state_change (
      id ${serial}, dag_id text not null, key text not null, replaced_by bigint,
      run bigint, run_id text, actor text, created_at bigint not null,
      state_secrets text, state_value text
    );
    create index state_change_by_dag on state_change (dag_id, id);
    create index state_change_by_key on state_change (dag_id, key, id);
    create index state_current on state_change (dag_id, key) where replaced_by is null;

    create table state_write (
      run bigint not null references run (id) on delete cascade, key text not null,
      task_id text not null, map_index integer not null, try_number integer not null,
      bytes integer not null, is_saved integer not null, state_secrets text, state_value text,
      primary key (run, key, task_id, map_index)
    );

    create table task_wait (
      id ${serial}, run bigint not null references run (id) on delete cascade,
      task_id text not null, map_index integer not null, try_number integer not null,
      kind text not null, awaited_run bigint, created_at bigint not null, ends_at bigint,
      woken_at bigint, woken_by text, is_rejected integer not null default 0,
      watcher text, question text, wait_data text, wake_comment text, wake_value text
    );
    create index wait_of_task on task_wait (run, task_id, map_index, id);
    create index wait_for_run on task_wait (awaited_run) where awaited_run is not null;
    create index instance_waiting on task_instance (dag_id) where state = 'up_for_reschedule'
  `);
