import assert from "node:assert/strict";
import {
  type Connection,
  parseConnectionJson,
  parseConnectionUri,
  readAirflowUri,
} from "@millrace/core/engine";
import { assertRefused } from "../suite.ts";

interface ConnectionCase {
  readonly format: "uri" | "json";
  readonly input: string;
  readonly expected: Connection | { readonly error: string };
  /** Present where Airflow's two parsers disagree. Millrace keeps query values as strings. */
  readonly extraAsStrings?: Connection["extra"];
}

export function checkConnection({ format, input, expected, extraAsStrings }: ConnectionCase): void {
  const parse = format === "uri" ? parseConnectionUri : parseConnectionJson;
  if ("error" in expected) return assertRefused(() => parse(input));
  const connection = { ...expected, extra: extraAsStrings ?? expected.extra };
  const read = format === "uri" ? readAirflowUri(input) : undefined;
  if (!read?.dropsValues) return assert.deepEqual(parse(input), connection);
  // Millrace reads this URI as Airflow does, and then will not use what is left of it.
  assert.deepEqual(read.connection, connection);
  assertRefused(() => parse(input));
}
