import type { TaskContext } from "../context/context.ts";
import type { MillraceError } from "../errors.ts";
import type { CallbackName } from "../plan/manifest.ts";

/** Runs apart from the task, so also when its process died. Its own failure is only logged. */
export type Notifier = (
  failure: { error: MillraceError; logUrl: string },
  ctx: TaskContext,
) => void | Promise<void>;

export type SuccessCallback = (
  success: { logUrl: string },
  ctx: TaskContext,
) => void | Promise<void>;

export type Callbacks = Partial<Record<CallbackName, Notifier | SuccessCallback>>;

export function callbacksOfRun({ onSuccess, onFailure, onDeadline }: Callbacks): Callbacks {
  return { onSuccess, onFailure, onDeadline: onDeadline ?? onFailure };
}
