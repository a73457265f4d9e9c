// How handles, `each` and results are checked by the compiler.
import { brand, type Invalid } from "../brand.ts";
import type { Scalar } from "../tables/columns.ts";
import type { RowSource } from "../tables/table.ts";
import type { Each } from "./each.ts";
import type { Ref } from "./ref.ts";

type Leaf = Scalar | null | undefined | void | Uint8Array;
type Opaque =
  | Leaf
  | Function
  | ReadonlyMap<unknown, unknown>
  | ReadonlySet<unknown>
  | RowSource<unknown>
  | { readonly [brand]: unknown };

/** The type with every handle replaced by its value. */
export type Resolved<T> =
  T extends Ref<infer V> ? V : T extends Opaque ? T : { [K in keyof T]: Resolved<T[K]> };
export type Received<I> = {
  [K in keyof I]: I[K] extends Each<infer V> ? Item<V> : Resolved<I[K]>;
} & {};
/** `each` also takes a list of handles. */
type Item<V> = V extends Ref<infer Value> ? Value : V;
/** The inputs that `each` gives one item. */
export type ItemInput<I> = {
  -readonly [K in keyof I as I[K] extends Each<unknown> ? K : never]: I[K] extends Each<infer V>
    ? Item<V>
    : never;
} & {};
/** Inside a mapped group, each `each` is a handle on the item. */
export type ItemHandles<I> = {
  [K in keyof I]: I[K] extends Each<infer V> ? Ref<Item<V>> : I[K];
} & {};
type Deferred<T> = Ref<T> | (T extends Opaque ? T : { [K in keyof T]: Deferred<T[K]> });
export type Options<O> = { [K in keyof O]: Deferred<O[K]> | Each<O[K]> };
export type OnlyKeys<I, O> = Record<
  Exclude<keyof I, keyof O>,
  Invalid<"the operator has no such option">
>;
export type Mapped<I, One, Many = One[]> = true extends {
  [K in keyof I]: I[K] extends Each<unknown> ? IsKnown<I[K]> : never;
}[keyof I]
  ? Many
  : One;
type IsKnown<T> = 0 extends 1 & T ? never : true;

export type Storable<T> =
  true extends HasCode<T>
    ? Invalid<"return plain data; write a frame to a file and return that">
    : unknown;
// The depth limit keeps recursive types cheap; the encoder checks the whole value at run time.
type HasCode<T, Depth extends 0[] = []> = 0 extends 1 & T
  ? never
  : Depth["length"] extends 4
    ? never
    : T extends Leaf
      ? never
      : T extends Function
        ? true
        : T extends ReadonlyMap<unknown, infer V> | ReadonlySet<infer V> | readonly (infer V)[]
          ? HasCode<V, [...Depth, 0]>
          : HasCode<T[keyof T & string], [...Depth, 0]>;
