import { connectionSettings } from "../connections/connection.ts";
import { type HookType, hookSpecOf, type OpenHook, openWithSettings } from "../connections/hook.ts";
import { refusal, toErrorRecord } from "../errors.ts";
import { missingConnection } from "../refs/missing.ts";
import type { TaskContext } from "./context.ts";
import type { AttemptHost } from "./protocol.ts";

export interface HookSet {
  open<H>(type: HookType<H>, connId: string | undefined, ctx: TaskContext): Promise<H>;
  /** Newest first, and a hook that fails to close is only logged: the task's work is done. */
  closeAll(): Promise<void>;
}

/** The hooks of one try. Asking twice for the same type and connection gives the same hook. */
export function createHookSet(host: AttemptHost): HookSet {
  const opened: { type: unknown; connId?: string; opening: Promise<OpenHook<unknown>> }[] = [];
  let isClosed = false;

  return {
    async open<H>(type: HookType<H>, connId: string | undefined, ctx: TaskContext) {
      if (isClosed) {
        throw refusal(
          "hook/try-ended",
          "A hook was asked for after its task had ended.",
          "Await all work before the task returns.",
        );
      }
      let entry = opened.find((other) => other.type === type && other.connId === connId);
      if (!entry) {
        const fresh = { type, connId, opening: openOne(host, type, connId, ctx) };
        fresh.opening.catch(
          () => opened.includes(fresh) && opened.splice(opened.indexOf(fresh), 1),
        );
        opened.push((entry = fresh));
      }
      return (await entry.opening).hook as H;
    },

    async closeAll() {
      isClosed = true;
      for (const { opening } of opened.splice(0).toReversed()) {
        const hook = await opening.catch(() => undefined);
        await hook?.close().catch((error: unknown) => {
          host.log("warn", `A hook did not close cleanly: ${toErrorRecord(error).message}`);
        });
      }
    },
  };
}

async function openOne<H>(
  host: AttemptHost,
  type: HookType<H>,
  namedId: string | undefined,
  ctx: TaskContext,
): Promise<OpenHook<H>> {
  const spec = hookSpecOf(type);
  if (!spec) {
    throw refusal(
      "hook/not-a-hook",
      "The first argument of ctx.hook is not a hook type.",
      "Pass one that a provider exports, such as `postgres`.",
    );
  }
  const connId = namedId ?? `${spec.name}_default`;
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
