import type { RunState } from "@millrace/core/engine";
import { type RawBuilder, sql } from "kysely";
import type { InstanceState } from "../schema/tables.ts";

/**
 * For a state or a limit in a frequent statement. Bound, it would have SQLite plan the statement anew
 * each time, and keep Postgres from a partial index.
 */
export function sqlConstant<const Value extends InstanceState | RunState | number>(
  value: Value,
): RawBuilder<Value> {
  return sql.lit(value);
}
