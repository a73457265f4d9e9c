import type { Migration } from "../migration.ts";

/** Faults that belong to one DAG, a scheduler's progress, and ready work that is found DAG by DAG. */
export const fairSteps: Migration = ({ run }) =>
  run(`
    create table fault (
      dag_id text not null, run bigint not null, kind text not null, error text not null,
      since bigint not null, failed_at bigint not null, retry_at bigint,
      primary key (dag_id, run, kind)
    );
    create index fault_retry on fault (retry_at) where retry_at is not null;

    alter table process add column stepped_at bigint;
    alter table process add column step_error text;

    alter table task_instance add column is_sensor integer not null default 0;
    alter table task_instance add column due_at bigint not null default 0;
    update task_instance set is_sensor = 1 where resumes_try = 1;
    drop index instance_ready;
    create index task_ready on task_instance (lane, priority desc, due_at, id)
      where state = 'scheduled' and is_sensor = 0;
    create index task_ready_in_dag on task_instance (dag_id, lane, priority desc, due_at, id)
      where state = 'scheduled' and is_sensor = 0;
    create index sensor_ready on task_instance (due_at, priority desc, id)
      where state = 'scheduled' and is_sensor = 1;
    create index sensor_ready_in_dag on task_instance (dag_id, due_at, priority desc, id)
      where state = 'scheduled' and is_sensor = 1;

    alter table callback add column dag_id text not null default '';
    update callback set dag_id = (select dag_id from run where run.id = callback.run);
    create index callback_waiting on callback (dag_id, id) where lease_owner is null;
    create index callback_leased on callback (lease_owner) where lease_owner is not null
  `);
