import type { RunState } from "@millrace/core/engine";
import { type RawBuilder, sql } from "kysely";
import type { InstanceState } from "../schema/tables.ts";

/**
 * Writes a state or a limit into a frequent statement's text. As a bound value it would make SQLite
 * plan the statement anew each time, and keep Postgres from using a partial index.
 */
export function sqlConstant<const Value extends InstanceState | RunState | number>(
  value: Value,
): RawBuilder<Value> {
  return sql.lit(value);
}
