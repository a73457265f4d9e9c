// What a DAG keeps between runs, and what its tries wait for.
import type { Generated } from "kysely";
import type { Flag, TryColumns } from "./tables.ts";

export interface StateColumns {
  key: string;
  /** The value is encoded, and null unsets the key. */
  state_value: string | null;
  /** JSON: the texts in the value that are to be masked. */
  state_secrets: string | null;
}

export interface StateTables {
  /** A try's wait for an answer, for an event, or for its turn at the DAG's state. */
  task_wait: TryColumns & {
    id: Generated<number>;
    kind: "answer" | "event" | "state";
    awaited_run: number | null;
    created_at: number;
    ends_at: number | null;
    woken_at: number | null;
    woken_by: string | null;
    /** The process that runs its trigger. */
    watcher: string | null;
    is_rejected: Generated<Flag>;
    /** JSON: the masked `Question`, and a text. */
    question: string | null;
    wake_comment: string | null;
    /** Both values are encoded. */
    wait_data: string | null;
    wake_value: string | null;
  };

  /** A value that a try has set, which its run's success makes a change. */
  state_write: TryColumns & StateColumns & { bytes: number; is_saved: Flag };

  /** The history of a DAG's state. It outlives the runs that made it. */
  state_change: StateColumns & {
    id: Generated<number>;
    dag_id: string;
    /** The key's next change. It is null for the current one. */
    replaced_by: number | null;
    /** Either a run or an actor made the change. */
    run: number | null;
    run_id: string | null;
    actor: string | null;
    created_at: number;
  };
}
