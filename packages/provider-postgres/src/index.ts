export * as kit from "./kit.ts";
export { executeSql, loadTable, type PostgresHook, postgres, waitForRows } from "./postgres.ts";
export type { ExecuteOptions, Queries } from "./queries/queries.ts";
