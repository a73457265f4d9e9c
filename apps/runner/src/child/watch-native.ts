// Native code reads files without `fs`, but it must be told their names.
import { whileWrapped, type AnyFunction } from "./wrap-functions.ts";

type OnText = (text: string) => void;

/**
 * Calls `onText` for each text that `work` hands to an addon or to Node's SQLite. The addons stay
 * wrapped, so use it only in a child that runs no task.
 */
export function watchNativeCalls<T>(onText: OnText, work: () => Promise<T>): Promise<T> {
  // Node announces that its SQLite is an experiment as soon as it is asked for it.
  process.removeAllListeners("warning");
  const sqlite = process.getBuiltinModule("node:sqlite") as { DatabaseSync: unknown } | undefined;
  if (sqlite) sqlite.DatabaseSync = reporting(sqlite.DatabaseSync, onText);

  const load = (call: AnyFunction, args: unknown[]): void => {
    call(...args);
    const addon = args[0] as { exports: object };
    // An addon's properties may be read-only, so it gets a copy. That inherits from the original,
    // since an addon crashes once its own exports have been collected.
    const members = Object.entries(Object.getOwnPropertyDescriptors(addon.exports));
    const copy = members.map(([name, member]) => [
      name,
      "value" in member ? { ...member, value: reporting(member.value, onText) } : member,
    ]);
    addon.exports =
      typeof addon.exports === "function"
        ? reporting(addon.exports, onText)
        : (Object.create(addon.exports, Object.fromEntries(copy)) as object);
  };
  return whileWrapped([[process, "dlopen", load]], work);
}

function reporting<T>(value: T, onText: OnText): T {
  if (typeof value !== "function") return value;
  const report = (args: unknown[]): unknown[] => {
    for (const arg of args.flat()) if (typeof arg === "string") onText(arg);
    return args;
  };
  return new Proxy(value, {
    apply: (target, self, args) => Reflect.apply(target, self, report(args)),
    construct: (target, args, newTarget) => Reflect.construct(target, report(args), newTarget),
  });
}
