import { brand, hiddenField } from "../brand.ts";
import type { Ref } from "./ref.ts";

export interface Each<out T> {
  readonly [brand]: { item: T };
}

export const eachField = hiddenField<{ items: unknown }>("each");

/**
 * One task instance per item, results in item order. Several `each` make a cross product.
 *
 * @example dag.task("measure", { name: each(names) }, ({ name }) => name.length)
 */
export function each<T>(items: Ref<readonly T[]> | readonly T[]): Each<T> {
  return eachField.attach({}, { items });
}
