import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../api/queries.ts";
import { pathOf, type Place } from "../ui/address.ts";
import { Empty, Loaded } from "../ui/feedback.tsx";
import { counted, formatCount, formatSeconds } from "../ui/format.ts";
import { Table } from "../ui/layout.tsx";
import { Pager, usePaging } from "../ui/paging.tsx";
import { timeZone } from "../ui/preferences.ts";
import { type State, STATE_NAMES } from "../ui/state.tsx";
import { axisLabels, type BriefRun, nameRun } from "./runs.ts";

export function TrendsView({ place }: { place: Place }): ReactNode {
  const paging = usePaging(20);
  const query = useApi(
    "GET /api/ui/dags/{dag_id}/trends",
    { params: { dag_id: place.dag }, query: paging },
    { keepsLast: true },
  );
  return (
    <Loaded query={query}>
      {({ runs, tasks, total_entries }) => {
        if (runs.length === 0)
          return (
            <Empty icon={ChartColumn} title="No runs yet">
              Durations and row counts appear here as the DAG runs.
            </Empty>
          );
        const chartOf =
          (field: "duration" | "rows", format: (value: number) => string) =>
          ({ task_id, points }: (typeof tasks)[number]): ReactNode => (
            <Chart
              runs={runs}
              place={{ dag: place.dag, task: task_id }}
              format={format}
              isCount={field === "rows"}
              points={points.map((point) => point && { state: point.state, value: point[field] })}
            />
          );
        const hasRows = tasks.some(({ points }) => points.some((point) => point?.rows != null));
        return (
          <div className="trends stack">
            <section className="card padded">
              <h2>Duration of the last {counted(runs.length, "run")}</h2>
              <Chart
                runs={runs}
                place={{ dag: place.dag }}
                format={formatSeconds}
                hasAxis
                points={runs.map(({ state, duration }) => ({ state, value: duration }))}
              />
            </section>
            <Table
              rows={tasks}
              keyOf={(task) => task.task_id}
              columns={{
                Task: ({ task_id }) => <span className="name">{task_id}</span>,
                Duration: chartOf("duration", formatSeconds),
                ...(hasRows ? { Rows: chartOf("rows", formatCount) } : {}),
              }}
            />
            <Pager {...paging} total={total_entries} />
          </div>
        );
      }}
    </Loaded>
  );
}

interface ChartProps {
  readonly runs: readonly BriefRun[];
  readonly points: readonly ({ state: State; value: number | null } | null)[];
  readonly place: Place;
  readonly format: (value: number) => string;
  readonly isCount?: boolean;
  readonly hasAxis?: boolean;
}

function Chart({ runs, points, place, format, isCount, hasAxis }: ChartProps): ReactNode {
  const zone = timeZone.use();
  const values = points.flatMap((point) => point?.value ?? []);
  const sorted = values.toSorted((a, b) => a - b);
  const [last, median, most] = [values.at(-1), sorted[sorted.length >> 1], sorted.at(-1)];
  if (last === undefined || median === undefined || most === undefined) return null;
  const labels = hasAxis ? axisLabels(runs, zone, Math.ceil(runs.length / 5)) : [];
  return (
    <div className="chart" data-large={hasAxis}>
      <div className="chart-bars">
        {runs.map((run, at) => {
          const { state, value = null } = points[at] ?? {};
          const words = `${nameRun(run, zone)}: ${state ? STATE_NAMES[state] : "did not run"}${value === null ? "" : `, ${format(value)}`}`;
          return (
            <Link
              key={run.dag_run_id}
              href={pathOf({ ...place, run: run.dag_run_id }, isCount ? { tab: "data" } : {})}
              tabIndex={-1}
              title={words}
              aria-label={words}
            >
              {value !== null && (
                <i
                  className="bar"
                  data-state={isCount ? "count" : state}
                  style={{ height: `${(100 * value) / (most || 1)}%` }}
                />
              )}
              {labels[at] && <small>{labels[at]}</small>}
            </Link>
          );
        })}
      </div>
      <div className="chart-figures">
        <strong title="The latest">{format(last)}</strong>
        <small>median {format(median)}</small>
        {hasAxis && <small>longest {format(most)}</small>}
      </div>
    </div>
  );
}
