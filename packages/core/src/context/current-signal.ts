import { AsyncLocalStorage } from "node:async_hooks";

// The storage is global, so that a project's own copy of core shares it with the runner's.
const KEY = Symbol.for("millrace.current-signal");
const shared = globalThis as { [KEY]?: AsyncLocalStorage<AbortSignal> };

/** The `ctx.signal` of the task that is calling, for libraries that are not handed its `ctx`. */
export function currentSignal(): AbortSignal | undefined {
  return shared[KEY]?.getStore();
}

export function withCurrentSignal<T>(signal: AbortSignal, work: () => T): T {
  return (shared[KEY] ??= new AsyncLocalStorage()).run(signal, work);
}
