import type { Migration } from "../migration.ts";

/** Adds all that lets a rerun or a mark add to the history, and a large map change by batches. */
export const reruns: Migration = async (context) => {
  for (const part of [cancelledRuns, backfillRecords, handChanges, itemChanges])
    await part(context);
};

/** A backfill's run that was cancelled before it started was stored as failed, without a claim. */
const cancelledRuns: Migration = ({ run }) =>
  run(`
    update run set state = 'cancelled',
      note = nullif(note, 'Its backfill was cancelled before it started.')
    where type = 'backfill' and state = 'failed' and started_at is null
      and not exists (select 1 from interval_claim where interval_claim.run = run.id);
    create index run_cancelled on run (dag_id, interval_start) where state = 'cancelled'
  `);

const backfillRecords: Migration = ({ run }) =>
  run(`
    alter table backfill add column dropped integer not null default 0;
    alter table backfill add column conf text;
    create table backfill_run (
      backfill bigint not null references backfill (id) on delete cascade,
      interval_start bigint not null, run bigint references run (id) on delete set null,
      state text not null, is_repeat integer not null,
      primary key (backfill, interval_start)
    );
    create index backfill_run_of_run on backfill_run (run);
    create index backfill_repeat_waiting on backfill_run (backfill, interval_start)
      where state = 'queued' and is_repeat = 1;
    insert into backfill_run select backfill, interval_start, id, state, 0 from run
      where backfill is not null on conflict do nothing
  `);

const handChanges: Migration = ({ run }) =>
  run(`
    alter table run add column marked_at bigint;
    alter table run add column marked_by text;
    alter table run add column wants_latest integer not null default 0;
    alter table run add column has_moved integer not null default 0;
    update run set has_moved = 1 where exists (
      select 1 from task_try where task_try.run = run.id and task_try.version != run.version)
  `);

const itemChanges: Migration = ({ run, serial }) =>
  run(`
    create table item_change (
      id ${serial}, run bigint not null references run (id) on delete cascade,
      dag_id text not null, task_id text not null,
      first_index integer not null, last_index integer not null, change text not null, items text
    );
    create index item_change_of_run on item_change (run, id)
  `);
