import type { Migration } from "../migration.ts";

/** Lets links between DAGs follow intervals, and lets people post updates of assets. */
export const assetIntervals: Migration = async (context) => {
  await context.run(`
    create index run_by_length on run (dag_id, (interval_end - interval_start))
      where interval_end > interval_start;

    alter table asset_event add column posted_by text;
    alter table asset_event add column timezone text;
    alter table run add column timezone text;
    alter table dag_asset add column ignores_while_paused integer not null default 0;
    alter table dag_asset add column excused_until bigint;

    create table asset_interval (
      uri text not null, interval_start bigint not null, interval_end bigint not null,
      timezone text, primary key (uri, interval_start)
    );

    create table old_delivery as select * from asset_delivery;
    drop table asset_delivery;
    create table asset_delivery (
      id ${context.serial}, event bigint not null references asset_event (id), dag_id text not null,
      uri text not null, interval_start bigint not null, interval_end bigint not null,
      status text not null, run bigint references run (id) on delete cascade
    );
    insert into asset_delivery (event, dag_id, uri, interval_start, interval_end, status, run)
      select event, old_delivery.dag_id, uri, interval_start, interval_end,
        case when interval_start = interval_end then 'untimed' else 'new' end, run
      from old_delivery join asset_event on asset_event.id = event order by event;
    drop table old_delivery;
    create index delivery_of_event on asset_delivery (event);
    create index delivery_of_run on asset_delivery (run) where run is not null;
    create index delivery_waiting on asset_delivery (dag_id, status, interval_start)
      where run is null;
    create index delivery_by_length on asset_delivery ((interval_end - interval_start))
      where run is null
  `);
  await intervalsOfPastUpdates(context);
};

/** Where past updates overlap, the one that starts first keeps the time. */
const intervalsOfPastUpdates: Migration = ({ run }) =>
  run(`
    insert into asset_interval (uri, interval_start, interval_end)
    select uri, case when reached > interval_start then reached else interval_start end, interval_end
    from (
      select uri, interval_start, interval_end, max(interval_end) over (
        partition by uri order by interval_start, interval_end desc
        rows between unbounded preceding and 1 preceding
      ) as reached
      from asset_event where interval_start < interval_end
    ) as updates
    where reached is null or reached < interval_end
  `);
