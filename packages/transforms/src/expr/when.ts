import type { Cell } from "../cells/values.ts";
import { chosen } from "./build.ts";
import type { Condition, Expr, Operand, Unwrap } from "./types.ts";

type Widened<T> = T extends string
  ? string
  : T extends number
    ? number
    : T extends bigint
      ? bigint
      : T extends boolean
        ? boolean
        : T;
/** Any value while only null has been chosen, and after that one of the same type. */
type Next<T> = Operand<([T] extends [null] ? Cell : T) | null>;

export interface Choice<T> {
  when<V extends Next<T>>(condition: Condition, value: V): Choice<T | Widened<Unwrap<V>>>;
  otherwise<V extends Next<T>>(value: V): Expr<T | Widened<Unwrap<V>>>;
}

/**
 * The value of the first condition that is true. A null condition counts as false.
 *
 * @example frame.derive((c) => ({ size: when(c.total.gt(100), "big").otherwise("small") }))
 */
export function when<V extends Operand<Cell>>(
  condition: Condition,
  value: V,
): Choice<Widened<Unwrap<V>>> {
  return choice([condition, value]);
}

function choice<T>(cases: readonly unknown[]): Choice<T> {
  return {
    when: (condition, value) => choice([...cases, condition, value]),
    otherwise: (value) => chosen([...cases, value]) as never,
  };
}
