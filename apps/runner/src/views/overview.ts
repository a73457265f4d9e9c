import {
  type DagStatusRow,
  dagStatusRows,
  type OpenRuns,
  openRunsByDag,
} from "../store/queries/overview.ts";
import type { Db } from "../store/schema/tables.ts";

/** A due run that has not even been created after this long is late. */
const OVERDUE_MS = 60_000;

/** Names the run that calls for a look, where there is one, and since when it has. */
interface Concern {
  readonly runId: string | null;
  readonly since: number;
}

export interface DagOverview extends DagStatusRow {
  readonly failing: Concern | undefined;
  readonly late: Concern | undefined;
  readonly running: Concern | undefined;
  readonly runningCount: number;
  readonly queuedCount: number;
}

export async function readOverview(db: Db, now: number): Promise<DagOverview[]> {
  const byDag = async (state: "queued" | "running"): Promise<Map<string, OpenRuns>> =>
    new Map((await openRunsByDag(db, state)).map((runs) => [runs.dag_id, runs]));
  const [running, queued] = [await byDag("running"), await byDag("queued")];
  return (await dagStatusRows(db)).map((dag) =>
    judge(dag, running.get(dag.dag_id), queued.get(dag.dag_id), now),
  );
}

function judge(
  dag: DagStatusRow,
  running: OpenRuns | undefined,
  queued: OpenRuns | undefined,
  now: number,
): DagOverview {
  const missed = [running, queued].find((runs) => runs?.late_run_id);
  const dueAt = Math.max(dag.next_end ?? Infinity, dag.active_since);
  // A DAG that is catching up has old intervals left, and is not late on that account.
  const isIdle = dag.status === "active" && !dag.is_paused && !running && !queued;
  const overdue = isIdle && now - dueAt > OVERDUE_MS ? { runId: null, since: dueAt } : undefined;
  const hasFailed = dag.last_state === "failed" && dag.status !== "missing";
  return {
    ...dag,
    failing: hasFailed ? { runId: dag.last_run_id, since: dag.last_ended_at ?? now } : undefined,
    late: missed ? { runId: missed.late_run_id, since: missed.since } : overdue,
    running: running && { runId: running.run_id, since: running.since },
    runningCount: running?.count ?? 0,
    queuedCount: queued?.count ?? 0,
  };
}
