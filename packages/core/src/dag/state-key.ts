import { hiddenField } from "../brand.ts";
import type { TypedKey } from "../context/state.ts";
import { createRef, type Ref } from "../refs/ref.ts";
import type { Schema } from "../schema.ts";
import { checkId, checkSchema } from "./check-settings.ts";

/** It is also a handle on the value that the run began with. */
export type StateKey<T> = TypedKey<T> & Ref<T | undefined>;

export const stateKeyField = hiddenField<{ name: string; schema?: Schema }>("state-key");

/**
 * Declares a typed key of the DAG's state. A schema checks each value that is read or set.
 *
 * @example const cursor = stateKey("cursor", z.date());
 */
export function stateKey<T>(name: string, schema?: Schema<T>): StateKey<T> {
  checkId(name, "The name of a state key");
  if (schema !== undefined) checkSchema(schema, `The schema of the state key "${name}"`);
  const handle = createRef({ needs: [], resolve: ({ ctx }) => ctx.state.get(key) });
  const key: StateKey<T> = stateKeyField.attach(Object.assign(handle, { name }), { name, schema });
  return key;
}
