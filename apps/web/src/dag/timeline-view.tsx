import { ChartGantt } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathWithin, type Place } from "../ui/address.ts";
import { Empty, FailedView, Loading } from "../ui/feedback.tsx";
import { formatSeconds } from "../ui/format.ts";
import { Square, STATE_NAMES } from "../ui/state.tsx";
import { secondsOf, Time, useNow } from "../ui/time.tsx";
import { useChosenRun } from "./chosen-run.tsx";
import type { Dag, Run } from "./runs.ts";
import { Why } from "./why.tsx";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function TimelineView({ dag, place }: { dag: Dag; place: Place }): ReactNode {
  const { run, isLoading, error, picker } = useChosenRun(place);
  if (error) return <FailedView error={error} />;
  if (isLoading) return <Loading />;
  return (
    <>
      <div className="view-head">
        {picker}
        {run?.start_date && (
          <span className="muted">
            Started <Time at={run.start_date} style="full" />
          </span>
        )}
      </div>
      {run?.tasks.length ? (
        <Timeline run={run} place={place} />
      ) : (
        <Empty icon={ChartGantt} title="Nothing has run yet">
          <Why {...(run ?? dag).why} />
        </Empty>
      )}
    </>
  );
}

function Timeline({ run, place }: { run: Run; place: Place }): ReactNode {
  const now = useNow();
  const rows = run.tasks.map((task) => {
    // The tries of a mapped task belong to its items.
    const spans = task.width === null ? task.tries : [{ ...task, try_number: 0 }];
    const bars = spans.flatMap((span) => {
      const [from, seconds] = [Date.parse(span.start_date ?? ""), secondsOf(span, now) ?? 0];
      return span.start_date ? { ...span, from, seconds, to: from + seconds * 1000 } : [];
    });
    return { task, bars };
  });
  const all = rows.flatMap(({ bars }) => bars);
  const start = all.reduce((least, { from }) => Math.min(least, from), now);
  const length = all.reduce((most, { to }) => Math.max(most, to - start), 1);
  const percent = (ms: number): string => `${(100 * ms) / length}%`;

  return (
    <div className="timeline">
      <div className="timeline-axis" aria-hidden>
        <div>
          {TICKS.map((tick) => (
            <small key={tick} style={{ left: percent(tick * length) }}>
              {tick === 0 ? 0 : formatSeconds((tick * length) / 1000)}
            </small>
          ))}
        </div>
      </div>
      {rows.map(({ task, bars }) => {
        const seconds = secondsOf(task, now);
        return (
          <Link
            key={task.task_id}
            href={pathWithin({ ...place, run: run.dag_run_id, task: task.task_id })}
            aria-current={task.task_id === place.task || undefined}
          >
            <span className="state">
              <Square state={task.state} />
              <span title={task.task_id}>
                {task.task_id}
                {task.width !== null && ` [${task.width}]`}
              </span>
            </span>
            <div>
              {bars.map((bar) => (
                <i
                  key={bar.try_number}
                  className="bar"
                  data-state={bar.state}
                  title={`${bar.try_number ? `Try ${bar.try_number}: ` : ""}${STATE_NAMES[bar.state]}, ${formatSeconds(bar.seconds)}`}
                  style={{ left: percent(bar.from - start), width: percent(bar.to - bar.from) }}
                />
              ))}
            </div>
            <small>{seconds !== null && formatSeconds(seconds)}</small>
          </Link>
        );
      })}
    </div>
  );
}
