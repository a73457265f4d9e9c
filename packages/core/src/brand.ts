/** Marks types for the compiler only. No value has this key at run time. */
export declare const brand: unique symbol;

/** Puts a readable reason into a compiler error. */
export interface Invalid<Reason extends string> {
  readonly [brand]: Reason;
}

/**
 * Hangs private data of type T on public objects. The key comes from `Symbol.for`, so a DAG file
 * that loads its own copy of core still agrees with the runner's.
 */
export function hiddenField<T>(name: string): {
  attach<Public>(target: object, data: T): Public;
  read(value: unknown): T | undefined;
} {
  const key = Symbol.for(`millrace.${name}`);
  return {
    attach: <Public>(target: object, data: T) =>
      Object.defineProperty(target, key, { value: data }) as Public,
    read: (value) =>
      typeof value === "object" && value !== null
        ? (value as Record<symbol, T | undefined>)[key]
        : undefined,
  };
}
