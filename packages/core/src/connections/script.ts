import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createScope } from "../attempt/create-context.ts";
import { createHookSet } from "../attempt/hooks.ts";
import { detachedQueries } from "../attempt/detached.ts";
import type { AttemptHost } from "../attempt/protocol.ts";
import { DEFAULT_OWNER } from "../dag/describe.ts";
import { missingValue } from "../refs/missing.ts";
import { connectionSettings } from "./connection.ts";
import { type HookType, type OpenHook, openWithSettings } from "./hook.ts";
import { parseConnection } from "./uri.ts";

export interface ScriptOptions {
  signal?: AbortSignal;
  /** Gets what the hook logs. Default: warnings and errors go to stderr. */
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
  const now = Date.now();
  const runId = `script__${randomUUID()}`;
  const filesDir = join(tmpdir(), `millrace-${runId}`);
  const host: AttemptHost = {
    queries: detachedQueries,
    log:
      options.log ??
      ((level, message) => (level === "warn" || level === "error") && console.error(message)),
    mask: options.mask ?? (() => {}),
    rendered() {},
    now: Date.now,
  };
  const hooks = createHookSet(host);
  const { ctx } = createScope({
    request: {
      run: {
        dagId: "script",
        runId,
        type: "manual",
        intervalStart: now,
        intervalEnd: now,
        runAfter: now,
        conf: {},
        params: null,
        filesDir,
      },
      taskId: "script",
      mapIndex: -1,
      tryNumber: 1,
      clearCount: 0,
    },
    host,
    hooks,
    signal: options.signal ?? new AbortController().signal,
    params: {},
    timezone: "UTC",
    owner: DEFAULT_OWNER,
    result: (taskId) => Promise.reject(missingValue(`A script has no task "${taskId}".`)),
  });

  const tidyUp = async (): Promise<void> => {
    await hooks.closeAll();
    await rm(filesDir, { recursive: true, force: true });
  };
  try {
    const { hook, close } = await openWithSettings(type, fields, ctx, {
      name: "What was given",
      remedy: "Pass the settings that the provider's README lists.",
    });
    let closing: Promise<void> | undefined;
    return { hook, close: () => (closing ??= close().finally(tidyUp)) };
  } catch (error) {
    await tidyUp();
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
