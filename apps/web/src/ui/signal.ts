import { useSyncExternalStore } from "react";

export interface Signal<T> {
  use(this: void): T;
  set(this: void, value: T): void;
}

/** A value outside React that components can follow. */
export function createSignal<T>(initial: T, onSet?: (value: T) => void): Signal<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    use: () => useSyncExternalStore(subscribe, () => current),
    set(value) {
      current = value;
      onSet?.(value);
      for (const listener of listeners) listener();
    },
  };
}
