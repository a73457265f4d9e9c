import { hiddenField } from "../brand.ts";
import type { Connection } from "../connections/connection.ts";
import type { TaskContext } from "../context/context.ts";
import type { Progress, ProgressRequest } from "../context/progress.ts";
import { refusal } from "../errors.ts";
import type { RunType, TaskState } from "../plan/states.ts";
import type { ItemField } from "../plan/task-view.ts";

/** The items of a map in order, or null if it has not been expanded. */
export type ItemValues =
  | readonly {
      readonly state: TaskState;
      /** Throws a missing value if the item has none. */
      read(this: void): unknown;
    }[]
  | null;

/** Everything that a handle or a template can read while a task runs. */
export interface Scope {
  readonly ctx: TaskContext;
  readonly owner: string;
  readonly runType: RunType;
  readonly runAfter: Date;
  /** As the trigger gave it, without the defaults that `ctx.params` has. */
  readonly conf: unknown;
  /** Rejects with a missing value when the task has not succeeded. */
  result(taskId: string): Promise<unknown>;
  /** Gives one field of all items of a mapped task. */
  items(taskId: string, field: ItemField): Promise<ItemValues>;
  variable(name: string): Promise<string | undefined>;
  connection(connId: string): Promise<Connection | undefined>;
  /** The text that the file had when the run's version was loaded. */
  dagProgress(request: ProgressRequest): Promise<Progress>;
  sqlFile(path: string): Promise<string>;
  /** Calls `close` when the try ends, along with its hooks. */
  atEnd(close: () => Promise<void>): void;
}

export const scopeField = hiddenField<Scope>("scope");

export function scopeOf(ctx: TaskContext): Scope {
  const scope = scopeField.read(ctx);
  if (scope) return scope;
  throw refusal(
    "task/foreign-context",
    "This context did not come from Millrace.",
    "Pass on the `ctx` that the task or the hook was given, not a copy of it.",
  );
}
