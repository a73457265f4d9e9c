import { connectionFromSettings, connectionSettings } from "../connections/connection.ts";
import { parseConnection } from "../connections/uri.ts";
import { type HookType, type OpenHook, openWithSettings } from "../context/hook.ts";
import { createMasker } from "../secrets/masker.ts";
import { secretsOfConnection } from "../secrets/sources.ts";
import { detachedQueries } from "./detached.ts";
import type { AttemptHost } from "./protocol.ts";
import { standaloneScope } from "./standalone.ts";

export interface ScriptOptions {
  signal?: AbortSignal;
  /** Gets what the hook logs. Default: warnings and errors go to stderr, masked. */
  log?: AttemptHost["log"];
  /** Gets each secret that the hook derives, for callers that show its errors. */
  mask?: AttemptHost["mask"];
}

/**
 * Opens a hook in an ordinary script, with no runner. `settings` is a connection URI, or the
 * fields that the hook's schema takes. Close it when done, or use `withHook`.
 */
export async function openHook<H>(
  type: HookType<H>,
  settings: string | Record<string, unknown>,
  options: ScriptOptions = {},
): Promise<OpenHook<H>> {
  const fields =
    typeof settings === "string" ? connectionSettings(parseConnection(settings)) : settings;
  const derived: string[] = [];
  const printWarnings: AttemptHost["log"] = (level, message) => {
    if (level !== "warn" && level !== "error") return;
    const secrets = [...secretsOfConnection(connectionFromSettings(fields)), ...derived];
    console.error(createMasker(secrets).mask(message));
  };
  const mask = (secret: string): void => {
    derived.push(secret);
    options.mask?.(secret);
  };
  const { scope, end } = standaloneScope(
    { queries: detachedQueries, log: options.log ?? printWarnings, mask },
    options.signal ?? new AbortController().signal,
  );

  try {
    const { hook, close } = await openWithSettings(type, fields, scope.ctx, {
      name: "What was given",
      remedy: "Pass the settings that the provider's README lists.",
    });
    let closing: Promise<void> | undefined;
    return { hook, close: () => (closing ??= close().finally(end)) };
  } catch (error) {
    await end();
    throw error;
  }
}

/**
 * Opens a hook for as long as `work` takes.
 *
 * @example await withHook(postgres, "postgres://me@localhost/shop", (db) => db.execute(sql`vacuum`))
 */
export async function withHook<H, T>(
  type: HookType<H>,
  settings: string | Record<string, unknown>,
  work: (hook: H) => T | Promise<T>,
  options?: ScriptOptions,
): Promise<T> {
  const { hook, close } = await openHook(type, settings, options);
  try {
    return await work(hook);
  } finally {
    await close();
  }
}
