import { fromErrorRecord, setLongTimeout, toErrorRecord } from "@millrace/core/engine";
import type { Commands } from "../child/commands.ts";
import type { Vault } from "../secrets/vault.ts";
import type { ChildPool } from "./child-pool.ts";
import { listenersFor, TryLog } from "./try-log.ts";

interface ChildCallOptions {
  /** The call is stopped after this long, and throws the error. */
  readonly afterMs: number;
  readonly error: Error;
  /** To be masked beside those that are stored. */
  readonly secrets?: readonly string[];
}

/** Has a child run user code that is no task, such as a file's top level. What it throws is masked. */
export type CallChild = <Name extends Exclude<keyof Commands, "attempt">>(
  command: Name,
  input: Parameters<Commands[Name]>[0],
  options: ChildCallOptions,
) => Promise<Awaited<ReturnType<Commands[Name]>>>;

export function createChildCaller(pool: ChildPool, vault: Vault): CallChild {
  return (command, input, { afterMs, error, secrets = [] }) =>
    pool.use(async (child): Promise<Awaited<ReturnType<Commands[typeof command]>>> => {
      const log = new TryLog(await vault.secrets(), () => {});
      log.learn(secrets);
      const controller = new AbortController();
      const cancelTimeout = setLongTimeout(() => controller.abort(error), afterMs);
      try {
        const { record } = listenersFor(log);
        return await child.call(command, input, { record, signal: controller.signal });
      } catch (thrown) {
        const record = toErrorRecord(thrown);
        throw fromErrorRecord({
          ...record,
          message: log.mask(record.message),
          remedy: log.mask(record.remedy),
          stack: "",
        });
      } finally {
        cancelTimeout();
      }
    });
}
