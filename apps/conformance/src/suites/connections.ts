import assert from "node:assert/strict";
import { type Connection, parseConnectionJson, parseConnectionUri } from "@millrace/core/engine";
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
  assert.deepEqual(parse(input), { ...expected, extra: extraAsStrings ?? expected.extra });
}
