import { syncBuiltinESMExports } from "node:module";

export type AnyFunction = (...args: unknown[]) => unknown;

/** Names a function by its owner, and gives what handles its calls. `call` is the original. */
export type Wrapping = readonly [
  owner: object,
  name: string,
  handle: (call: AnyFunction, args: unknown[], self: unknown) => unknown,
];

/** Replaces functions of Node's own modules for as long as `work` runs. */
export async function whileWrapped<T>(
  wrappings: readonly Wrapping[],
  work: () => Promise<T>,
): Promise<T> {
  // A package may keep a wrapper for good, so it must do nothing once the work is done.
  let isOn = true;
  const wrapped = wrappings.flatMap(([owner, name, handle]) => {
    const original = Reflect.get(owner, name) as AnyFunction | undefined;
    if (!original) return [];
    const wrapper = new Proxy(original, {
      apply: (target, self, args: unknown[]) =>
        isOn ? handle(target.bind(self), args, self) : Reflect.apply(target, self, args),
    });
    return { owner, name, original, wrapper };
  });
  for (const { owner, name, wrapper } of wrapped) Reflect.set(owner, name, wrapper);
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    isOn = false;
    for (const { owner, name, original, wrapper } of wrapped)
      if (Reflect.get(owner, name) === wrapper) Reflect.set(owner, name, original);
    syncBuiltinESMExports();
  }
}
