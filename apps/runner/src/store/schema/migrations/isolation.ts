import type { Migration } from "../migration.ts";

/** Adds all that keeps one DAG, one checkout or one large request from harming the others. */
export const isolation: Migration = async (context) => {
  for (const part of [shutOutFirstRelease, deployments, bulkChanges, fairSteps])
    await part(context);
};

/**
 * The first release's heartbeat writes this column. So one of its processes that was cut off during
 * the upgrade can never renew its leases, and takes no more tasks.
 */
const shutOutFirstRelease: Migration = ({ run }) =>
  run("alter table process rename column key_print to key_fingerprint");

/** Adds what a version depends on besides its code, and an index of the files that declare each DAG. */
const deployments: Migration = async ({ run, db }) => {
  await run(`
    alter table bundle add column inputs text not null default '{}';
    alter table dag_file add column context text not null default '{}';
    alter table dag add column vacancy text;
    alter table dag add column awaits_load integer not null default 0;
    create index dag_by_file on dag (file);
    create table dag_declaration (
      dag_id text not null, path text not null, location text not null, primary key (dag_id, path)
    );
    create index dag_declaration_by_path on dag_declaration (path)
  `);
  const files = await db.selectFrom("dag_file").select(["path", "declared"]).execute();
  for (const { path, declared } of files) {
    for (const { id, location } of JSON.parse(String(declared)) as Record<string, string>[])
      await db.insertInto("dag_declaration").values({ dag_id: id, path, location }).execute();
  }
  await run("alter table dag_file drop column declared");
};

/** Adds the backfills, clears and cancels that are carried out in batches. */
const bulkChanges: Migration = ({ run, serial }) =>
  run(`create table bulk_change (
    id ${serial}, dag_id text not null, kind text not null,
    backfill bigint references backfill (id) on delete cascade,
    total integer not null, done integer not null, fed_at bigint, work text not null
  )`);

/** Adds faults, a scheduler's progress, and the indexes that find ready work DAG by DAG. */
const fairSteps: Migration = ({ run }) =>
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
