import { runsToClear } from "../scheduling/clear-selection.ts";
import { listRuns } from "../store/queries/history.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import type { ClearRequest } from "./clear-plan.ts";
import { matchTasks, requireDag, requireRunToChange, type RunName } from "./lookup.ts";
import { spanIn, type TypedSpan } from "./run-dates.ts";

/** What a user asks to have cleared: tasks of one run, or of all runs in a span. */
export interface ClearSelection extends ClearRequest {
  readonly runs: RunName | (TypedSpan & { readonly dagId: string });
  /** This replaces `taskIds`. It is one task's id, or else a pattern that ids must match. */
  readonly taskPattern?: string;
}

/** Finds the runs that a selection reaches, oldest first, each with what is to be cleared in it. */
export async function resolveClear(
  reader: Reader,
  { runs: name, taskPattern, ...request }: ClearSelection,
): Promise<(readonly [RunRow, ClearRequest])[]> {
  const dag = await requireDag(reader.db, name.dagId);
  const requestOn = async (version: number): Promise<ClearRequest> =>
    taskPattern === undefined
      ? request
      : { ...request, taskIds: matchTasks(await reader.version(version), taskPattern) };
  const onLatest = request.keepVersion ? undefined : await requestOn(dag.version);
  const runs =
    "runId" in name || "runOrDate" in name
      ? [await requireRunToChange(reader, name)]
      : runsToClear(
          await listRuns(reader.db, { dagId: dag.dag_id, ...(await spanIn(reader, dag, name)) }),
        ).toReversed();
  const byVersion = new Map<number, ClearRequest>();
  for (const version of new Set(runs.map((run) => run.version)))
    byVersion.set(version, onLatest ?? (await requestOn(version)));
  return runs.map((run) => [run, byVersion.get(run.version) as ClearRequest]);
}
