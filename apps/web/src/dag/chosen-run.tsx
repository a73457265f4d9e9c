import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { useApi } from "../api/queries.ts";
import { pathWithin, type Place } from "../ui/address.ts";
import { Select } from "../ui/controls.tsx";
import { timeZone } from "../ui/preferences.ts";
import { STATE_NAMES } from "../ui/state.tsx";
import { nameRun, type Run } from "./runs.ts";

interface ChosenRun {
  readonly run: Run | undefined;
  readonly isLoading: boolean;
  /** Why there is no run, unless the DAG has none. */
  readonly error: Error | null;
  readonly picker: ReactNode;
}

/** The run in the address, or else the newest, with a list to choose another from. */
export function useChosenRun(place: Place): ChosenRun {
  const zone = timeZone.use();
  const dag_id = place.dag;
  const recent = useApi("GET /api/v2/dags/{dag_id}/dagRuns", {
    params: { dag_id },
    query: { order_by: "-run_after", limit: 30 },
  });
  const listed = recent.data?.dag_runs ?? [];
  const runId = place.run ?? listed[0]?.dag_run_id;
  const {
    data: run,
    isLoading,
    error,
  } = useApi(
    "GET /api/ui/dags/{dag_id}/runs/{dag_run_id}",
    { params: { dag_id, dag_run_id: runId ?? "" } },
    { enabled: runId !== undefined, keepsLast: true },
  );
  const choices = new Map(
    [...listed, ...(run ? [run] : [])].map((each) => [
      each.dag_run_id,
      `${nameRun(each, zone)} · ${STATE_NAMES[each.state]}`,
    ]),
  );
  return {
    run,
    isLoading: recent.isLoading || isLoading,
    error: run ? null : (error ?? recent.error),
    picker: runId && (
      <Select
        label="Run"
        value={runId}
        choices={[...choices]}
        onChange={(chosen) => navigate(pathWithin({ ...place, run: chosen }))}
      />
    ),
  };
}
