import type { ErrorRecord, RunState, RunType, TableSummary } from "@millrace/core/engine";
import type { InstanceState } from "./schema/tables.ts";

/** A change that this process committed, for its own console. Nothing depends on seeing them all. */
export type StoreEvent = { readonly dagId: string } & (
  | {
      readonly kind: "run";
      readonly runId: string;
      readonly type: RunType;
      readonly state: Exclude<RunState, "cancelled">;
      readonly durationMs?: number;
    }
  | {
      readonly kind: "task";
      readonly runId: string;
      readonly taskId: string;
      readonly mapIndex: number;
      readonly state: InstanceState;
      readonly tryNumber?: number;
      readonly durationMs?: number;
      readonly error?: ErrorRecord;
      /** This is the closing line of the try's log. */
      readonly detail?: string;
      readonly skipReason?: string;
      readonly tables?: readonly TableSummary[];
    }
  | { readonly kind: "notice"; readonly message: string }
);
