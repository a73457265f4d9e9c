import type { Migration } from "../migration.ts";

/** Notes that runs hold values in clear, for `sealOldValues`, and lets a variable say if it is secret. */
export const sealing: Migration = ({ run }) =>
  run(`
    insert into setting (key, value) select 'clear_values', '{"table":0}' where exists (select 1 from dag);
    alter table variable add column is_secret integer
  `);
