// The parts from which a provider for another server of the Postgres family is built.
export { serverErrorOf } from "./connection/errors.ts";
export type { Session, TextRow } from "./connection/session.ts";
export type { Sessions } from "./connection/sessions.ts";
export { transact } from "./connection/transaction.ts";
export { defineDatabaseHook, defineExecuteSql, defineWaitForRows } from "./database-hook.ts";
export { type Dialect, quoteName, type Statement } from "./dialect.ts";
export { textRows } from "./load/csv-chunks.ts";
export { CsvFingerprint, type Fingerprint, spansOfTry } from "./load/fingerprint.ts";
export { type LoadJob, runLoad } from "./load/load.ts";
export { columnDefinitions, columnList, type LoadPlan } from "./load/plan.ts";
export { stagingName, upsertFrom } from "./load/upsert.ts";
export { queriesOn } from "./queries/queries.ts";
export { bindOne } from "./queries/statements.ts";
export { csvLine } from "./values/encode.ts";
