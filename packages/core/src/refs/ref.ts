import { brand, hiddenField } from "../brand.ts";
import { refusal } from "../errors.ts";
import { isMissing, missingValue, missingVariable } from "./missing.ts";
import { copyContainers } from "./plain-data.ts";
import type { Scope } from "./scope.ts";

/** A handle on a value that exists only while a task runs. */
export interface Ref<out T> {
  readonly [brand]: { value: T };
  get<V, K extends keyof V>(this: Ref<V>, key: K): Ref<V[K]>;
  /** Runs inside the task that reads the result: no extra task, and nothing is stored. */
  pipe<U>(fn: (value: T) => U): Ref<U>;
  /** Covers null, undefined, an unset variable and a task that was skipped or failed. */
  or<U>(fallback: U | Ref<U>): Ref<NonNullable<T> | U>;
}

export type Input<T> = T | Ref<T>;

/** What a handle depends on, as far as that is known when the file loads. `.or` makes it optional. */
export type Need =
  /** Makes an edge. `dag` is the identity of the DAG that the task belongs to. */
  | {
      readonly kind: "task";
      readonly taskId: string;
      readonly dag: object;
      readonly optional?: boolean;
      /** It is read item by item: all of a map's items, or only those that succeeded. */
      readonly items?: "all" | "succeeded";
    }
  /** The item of the mapped group with this id. */
  | { readonly kind: "item"; readonly group: string; readonly dag: object }
  /** Read by name in a template, so it must lie upstream already. */
  | { readonly kind: "pull"; readonly taskId: string; readonly optional?: boolean }
  | { readonly kind: "variable"; readonly name: string; readonly optional?: boolean }
  | { readonly kind: "connection"; readonly connId: string }
  /** `check` throws on bad syntax, and gives what the file's own templates need. */
  | { readonly kind: "sqlFile"; readonly path: string; check(text: string): readonly Need[] };

export interface RefSource {
  readonly needs: readonly Need[];
  resolve(scope: Scope): unknown;
}

const refField = hiddenField<RefSource>("ref");

export function refSourceOf(value: unknown): RefSource | undefined {
  return refField.read(value);
}

export function createRef<T>(source: {
  needs: readonly Need[];
  resolve(scope: Scope): T | Promise<T>;
}): Ref<T> {
  return refField.attach(new Handle(source), source);
}

/**
 * A stored variable, looked up when a task needs it and never while the file loads.
 *
 * @example dag.task("fetch", { url: variable("api_url") }, ({ url }) => url.length)
 */
export function variable(name: string): Ref<string> {
  return createRef({
    needs: [{ kind: "variable", name }],
    async resolve(scope) {
      const value = await scope.variable(name);
      if (value === undefined) throw missingVariable(name);
      return value;
    },
  });
}

class Handle {
  readonly #source: RefSource;

  constructor(source: RefSource) {
    this.#source = source;
  }

  get(key: PropertyKey): Ref<unknown> {
    return this.pipe((value) => {
      if (value == null) throw missingValue(`Cannot read "${String(key)}" of ${String(value)}.`);
      return (value as Record<PropertyKey, unknown>)[key];
    });
  }

  pipe(fn: (value: unknown) => unknown): Ref<unknown> {
    const source = this.#source;
    return createRef({
      needs: source.needs,
      resolve: async (scope) => fn(await source.resolve(scope)),
    });
  }

  or(fallback: unknown): Ref<unknown> {
    const source = this.#source;
    const other = refSourceOf(fallback) ?? { needs: [], resolve: () => copyContainers(fallback) };
    const covered = source.needs.map((need) =>
      need.kind === "connection" || need.kind === "sqlFile" || need.kind === "item"
        ? need
        : { ...need, optional: true },
    );
    return createRef({
      needs: [...covered, ...other.needs],
      async resolve(scope) {
        try {
          const value = await source.resolve(scope);
          if (value != null) return value;
        } catch (error) {
          if (!isMissing(error)) throw error;
        }
        return other.resolve(scope);
      },
    });
  }

  [Symbol.toPrimitive](): never {
    throw refusal(
      "dag/handle-as-value",
      "A handle was used as if it were its value, which exists only while a task runs.",
      "Pass the handle in a task's inputs, or put it in a jinja`…`, sh`…` or sql`…` template.",
    );
  }

  toJSON(): never {
    return this[Symbol.toPrimitive]();
  }
}
