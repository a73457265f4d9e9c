import type { TaskContext } from "../attempt/context.ts";
import type { MillraceError } from "../errors.ts";

/** Runs apart from the task, so also when its process died. Its own failure is only logged. */
export type Notifier = (
  failure: { error: MillraceError; logUrl: string },
  ctx: TaskContext,
) => void | Promise<void>;

export type SuccessCallback = (
  success: { logUrl: string },
  ctx: TaskContext,
) => void | Promise<void>;

export const taskCallbackNames = ["onSuccess", "onRetry", "onFailure"] as const;
export const runCallbackNames = ["onSuccess", "onFailure", "onDeadline"] as const;
export type CallbackName = (typeof taskCallbackNames | typeof runCallbackNames)[number];
export type Callbacks = Partial<Record<CallbackName, Notifier | SuccessCallback>>;

export function callbacksOfRun({ onSuccess, onFailure, onDeadline }: Callbacks): Callbacks {
  return { onSuccess, onFailure, onDeadline: onDeadline ?? onFailure };
}
