import { connectionSettings } from "../connections/connection.ts";
import type { TaskContext } from "../context/context.ts";
import {
  type HookType,
  type OpenHook,
  openWithSettings,
  requireHookSpec,
} from "../context/hook.ts";
import { refusal, toErrorRecord } from "../errors.ts";
import { missingConnection } from "../refs/missing.ts";
import { atMost } from "../time/long-timeout.ts";
import type { AttemptHost } from "./protocol.ts";

export interface HookSet {
  open<H>(type: HookType<H>, connId: string | undefined, ctx: TaskContext): Promise<H>;
  atEnd(close: () => Promise<void>): void;
  /**
   * Closes the hooks, newest first. A failure is only logged, since the task's work is done. A hook
   * that is still opening is not waited for, and closes as soon as it has opened.
   */
  closeAll(withinMs?: number): Promise<void>;
}

/** Holds one attempt's hooks. Asking twice for one type and connection gives the same hook. */
export function createHookSet(host: AttemptHost): HookSet {
  const asked = new Map<unknown, Map<string, Promise<unknown>>>();
  // Hooks are listed as they finish opening, so each closes before those that it opened itself.
  const opened: OpenHook<unknown>[] = [];
  let isClosed = false;

  const close = (one: OpenHook<unknown>): Promise<void> =>
    one.close().catch((error: unknown) => {
      host.log("warn", `A hook did not close cleanly: ${toErrorRecord(error).message}`);
    });

  const closeInTurn = async (some: readonly OpenHook<unknown>[]): Promise<void> => {
    for (const one of some) await close(one);
  };

  const keep = async (one: OpenHook<unknown>): Promise<unknown> => {
    if (isClosed) {
      await close(one);
      throw tryEnded();
    }
    opened.push(one);
    return one.hook;
  };

  return {
    async open<H>(type: HookType<H>, connId: string | undefined, ctx: TaskContext) {
      if (isClosed) throw tryEnded();
      const key = connId ?? defaultConnId(requireHookSpec(type));
      const ofType = asked.get(type) ?? new Map<string, Promise<unknown>>();
      let opening = ofType.get(key);
      if (!opening) {
        opening = openOne(host, type, connId, ctx).then(keep);
        opening.catch(() => ofType.delete(key));
        asked.set(type, ofType.set(key, opening));
      }
      return opening as Promise<H>;
    },

    atEnd: (close) => void keep({ hook: undefined, close }).catch(() => {}),

    async closeAll(withinMs = Infinity) {
      isClosed = true;
      if (opened.length > 0) await atMost(withinMs, closeInTurn(opened.splice(0).toReversed()));
    },
  };
}

function tryEnded(): Error {
  return refusal(
    "hook/try-ended",
    "A hook was asked for after its task had ended.",
    "Await all work before the task returns.",
  );
}

function defaultConnId({ name }: { name: string }): string {
  return `${name}_default`;
}

async function openOne<H>(
  host: AttemptHost,
  type: HookType<H>,
  namedId: string | undefined,
  ctx: TaskContext,
): Promise<OpenHook<H>> {
  const spec = requireHookSpec(type);
  const connId = namedId ?? defaultConnId(spec);
  const fake = host.fakeHook?.(spec.name, connId);
  if (fake) return { hook: fake as H, close: async () => {} };

  const connection = await host.queries.connection(connId);
  if (connection) {
    return openWithSettings(type, connectionSettings(connection), ctx, {
      name: `The connection "${connId}"`,
      remedy: `Look at it with: millrace connections get ${connId}`,
    });
  }
  if (host.fakeHook) {
    throw refusal(
      "connection/missing",
      `The test has neither a fake ${spec.name} hook nor a connection "${connId}".`,
      "Give runDag one in `hooks` or `connections`.",
    );
  }
  const missing = missingConnection(connId, spec.name);
  if (namedId !== undefined) throw missing;
  return openWithSettings(type, {}, ctx, {
    name: `There is no connection "${connId}", and an empty one`,
    remedy: missing.remedy,
  });
}
