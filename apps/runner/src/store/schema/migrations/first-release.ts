import type { Migration } from "../migration.ts";

export const firstRelease: Migration = ({ run, serial }) =>
  run(`
    create table setting (key text primary key, value text not null);

    create table process (
      id text primary key, role text not null, host text not null, machine text not null,
      pids text not null, started_at bigint not null, beat_at bigint not null, beats bigint not null,
      queues text not null default '[]', slots integer not null default 0, key_print text
    );

    create table bundle (hash text primary key, code text not null, sources text not null);

    create table dag_file (
      path text primary key, stamps text not null, bundle_hash text, declared text not null,
      error text, reads_env integer not null, loaded_at bigint not null, manifests text not null
    );

    create table dag_version (
      id ${serial}, dag_id text not null, number integer not null,
      bundle_hash text not null references bundle (hash), file text not null,
      created_at bigint not null, manifest text not null,
      unique (dag_id, number)
    );

    create table dag (
      dag_id text primary key, file text not null, version bigint not null references dag_version (id),
      status text not null, is_paused integer not null, active_since bigint not null,
      last_start bigint, last_end bigint, next_start bigint, next_end bigint, check_at bigint
    );
    create index dag_due on dag (check_at) where check_at is not null;

    create table backfill (
      id ${serial}, dag_id text not null, from_date bigint not null, to_date bigint not null,
      reprocess text not null, max_active_runs integer, run_backwards integer not null,
      created_at bigint not null, cancelled_at bigint
    );

    create table run (
      id ${serial}, dag_id text not null references dag (dag_id), run_id text not null,
      type text not null, state text not null, version bigint not null references dag_version (id),
      interval_start bigint not null, interval_end bigint not null, run_after bigint not null,
      queued_at bigint not null, started_at bigint, ended_at bigint,
      backfill bigint references backfill (id), test_owner text, deadline_at bigint,
      missed_deadline integer not null default 0, triggered_by text, triggered_via text, note text,
      conf text not null, params text,
      unique (dag_id, run_id)
    );
    create index run_by_time on run (dag_id, run_after, id);
    create index run_by_interval on run (dag_id, interval_start);
    create index run_running on run (dag_id) where state = 'running';
    create index run_queued on run (dag_id, backfill, id) where state = 'queued';
    create index run_of_backfill on run (backfill, state, interval_start) where backfill is not null;
    create index run_under_test on run (test_owner) where test_owner is not null;
    create index run_deadline on run (deadline_at) where deadline_at is not null;

    create table interval_claim (
      dag_id text not null, interval_start bigint not null, interval_end bigint not null,
      run bigint references run (id) on delete set null, cleaned_state text,
      primary key (dag_id, interval_start)
    );
    create index interval_claim_run on interval_claim (run);

    create table task_instance (
      id ${serial}, run bigint not null references run (id) on delete cascade,
      dag_id text not null, task_id text not null, map_index integer not null, state text not null,
      try_number integer not null default 0, tries_before integer not null default 0,
      clear_count integer not null default 0, resumes_try integer not null default 0,
      is_marked integer not null default 0,
      pool text not null, queue text not null default 'default',
      priority integer not null, lane integer not null, test_owner text,
      lease_token text, lease_owner text, wake_at bigint, waiting_since bigint, width integer,
      chosen text, started_at bigint, ended_at bigint, note text, item text, result text,
      unique (run, map_index, task_id)
    );
    create index instance_ready on task_instance (lane, priority desc, id) where state = 'scheduled';
    create index instance_leased on task_instance (lease_owner) where lease_owner is not null;
    create index instance_waking on task_instance (wake_at) where wake_at is not null;
    create index instance_of_map on task_instance (run, task_id, state, map_index) where map_index >= 0;

    create table task_try (
      run bigint not null references run (id) on delete cascade, task_id text not null,
      map_index integer not null, try_number integer not null, state text not null,
      version bigint not null, host text not null, pid integer,
      started_at bigint not null, ended_at bigint, error text, rendered text, tables text,
      masked_result text,
      primary key (run, task_id, map_index, try_number)
    );

    create table log_chunk (
      id ${serial}, run bigint not null references run (id) on delete cascade,
      task_id text not null, map_index integer not null, try_number integer not null,
      lines text not null
    );
    create index log_of_try on log_chunk (run, task_id, map_index, try_number, id);

    create table callback (
      id ${serial}, run bigint not null references run (id) on delete cascade,
      task_id text not null, map_index integer not null, try_number integer not null,
      name text not null, version bigint not null, error text, test_owner text,
      starts integer not null default 0, lease_token text, lease_owner text
    );

    create table pool (name text primary key, slots integer not null, description text not null);
    insert into pool values ('default_pool', 128, 'Tasks that name no pool');

    create table connection (
      conn_id text primary key, conn_type text not null, sealed text not null
    );
    create table variable (key text primary key, description text, sealed text not null);

    create table account (
      username text primary key, role text not null, password_hash text not null,
      created_at bigint not null, signed_in_at bigint
    );
    create table token (
      id ${serial}, hash text not null unique, kind text not null,
      username text not null references account (username) on delete cascade, name text not null,
      created_at bigint not null, expires_at bigint
    );
    create index token_expiry on token (expires_at);
    create table audit (
      id ${serial}, created_at bigint not null, actor text not null, via text not null,
      action text not null, target text not null, detail text not null
    );

    create table dag_asset (
      dag_id text not null, uri text not null, role text not null, primary key (dag_id, role, uri)
    );
    create index dag_asset_by_uri on dag_asset (uri, role);

    create table asset_event (
      id ${serial}, uri text not null, dag_id text not null, run_id text not null,
      task_id text not null, interval_start bigint not null, interval_end bigint not null,
      created_at bigint not null
    );
    create index asset_event_by_uri on asset_event (uri, id);

    create table asset_delivery (
      event bigint not null references asset_event (id), dag_id text not null,
      run bigint references run (id) on delete cascade,
      primary key (event, dag_id)
    );
    create index asset_delivery_by_run on asset_delivery (run, dag_id)
  `);
