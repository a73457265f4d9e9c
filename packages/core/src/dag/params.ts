import { refusal } from "../errors.ts";
import { isPlainObject } from "../refs/resolve.ts";
import { jsonSchemaOf, type Schema, validate } from "../schema.ts";
import { didYouMean } from "../suggest.ts";
import type { DagDefinition } from "./definition.ts";

/** A run's params: its conf after the DAG's schema, or as it is where there is none. */
export async function validateParams(dag: DagDefinition, conf: unknown): Promise<unknown> {
  const { id, params: schema } = dag.config;
  if (!schema) return conf;
  const checked = await validate(schema, conf);
  if (checked.problems !== undefined) throw invalidParams(id, `${checked.problems}.`);
  refuseDroppedKeys(id, schema, conf, checked.value);
  return checked.value;
}

// Most schemas drop unknown keys, so a misspelt param would silently run with the default.
function refuseDroppedKeys(dagId: string, schema: Schema, conf: unknown, params: unknown): void {
  if (!isPlainObject(conf) || !isPlainObject(params)) return;
  const dropped = Object.keys(conf).filter((key) => !Object.hasOwn(params, key));
  const declared = dropped.length > 0 && jsonSchemaOf(schema)?.properties;
  if (!isPlainObject(declared)) return;
  const unknown = dropped.find((key) => !Object.hasOwn(declared, key));
  if (unknown === undefined) return;
  throw invalidParams(
    dagId,
    `there is no param "${unknown}".${didYouMean(unknown, Object.keys(declared))}`,
  );
}

function invalidParams(dagId: string, problems: string): Error {
  return refusal(
    "run/invalid-params",
    `The params do not suit DAG "${dagId}": ${problems}`,
    "Pass a conf that the DAG's `params` schema accepts.",
  );
}
