import type { Migration } from "../migration.ts";

export const bulkChanges: Migration = ({ run, serial }) =>
  run(`create table bulk_change (
    id ${serial}, dag_id text not null, kind text not null,
    backfill bigint references backfill (id) on delete cascade,
    total integer not null, done integer not null, fed_at bigint, work text not null
  )`);
