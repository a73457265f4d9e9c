import { AsyncLocalStorage, createHook } from "node:async_hooks";

/** The keys are Node's names for resources. Open files have none, so they are not seen. */
const KINDS: Readonly<Record<string, string>> = {
  TCPWRAP: "a socket",
  PIPEWRAP: "a pipe or local socket",
  UDPWRAP: "a UDP socket",
  TCPSERVERWRAP: "a server",
  PROCESSWRAP: "a child process",
  FSEVENTWRAP: "a file watcher",
  Timeout: "a timer",
};

interface ResourceWatch {
  /** Only what this work opens is watched, so a test's own server does not count. */
  during<T>(work: () => T): T;
  stillOpen(): string[];
  stop(): void;
}

export function watchResources(): ResourceWatch {
  const inside = new AsyncLocalStorage<true>();
  const open = new Map<number, { type: string; resource: object }>();
  const hook = createHook({
    init(id, type, _trigger, resource) {
      if (Object.hasOwn(KINDS, type) && inside.getStore()) open.set(id, { type, resource });
    },
    destroy: (id) => void open.delete(id),
  }).enable();

  return {
    during: (work) => inside.run(true, work),
    stillOpen: () =>
      [...open.values()]
        // An unreferenced timer, such as that of AbortSignal.timeout, holds nothing up.
        .filter(({ type, resource }) => type !== "Timeout" || (resource as NodeJS.Timeout).hasRef())
        .map(({ type }) => KINDS[type] as string),
    stop() {
      hook.disable();
      inside.disable();
    },
  };
}
