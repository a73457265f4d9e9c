import { CalendarOff, ChevronLeft, ChevronRight, History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRole } from "../api/session.ts";
import { setSearch, useSearchValues } from "../ui/address.ts";
import { IconButton } from "../ui/controls.tsx";
import { DialogButton } from "../ui/dialog-button.tsx";
import { Empty } from "../ui/feedback.tsx";
import { formatTime, inWords } from "../ui/format.ts";
import { BackfillDialog } from "./backfill-dialog.tsx";
import { Backfills } from "./backfill-list.tsx";
import { addMonths, DAY_STATES, Month } from "./month.tsx";
import type { Dag } from "./runs.ts";

export function BackfillView({ dag }: { dag: Dag }): ReactNode {
  const { from = "", to = "", ...search } = useSearchValues();
  const [anchor, setAnchor] = useState<string>();
  const mayRun = useRole("operator");
  if (dag.schedule_kind === "none" || dag.schedule_kind === "assets")
    return (
      <Empty icon={CalendarOff} title="This DAG has no time schedule">
        So it has no intervals to fill. To run it for a past date, trigger it with that date.
      </Empty>
    );

  const thisMonth = formatTime(Date.now(), dag.timezone, "digits").replace(
    /(\d+)\/\d+\/(\d+)/,
    "$2-$1",
  );
  const month = /^[12]\d{3}-(0[1-9]|1[0-2])$/.exec(search.month ?? "")?.[0] ?? thisMonth;
  function pick(day: string): void {
    const [first, last] = [anchor ?? day, day].sort();
    setSearch({ from: first, to: last });
    setAnchor(anchor ? undefined : day);
  }

  return (
    <div className="backfill stack">
      <div className="toolbar">
        <div className="row">
          <IconButton
            icon={ChevronLeft}
            label="Earlier months"
            onClick={() => setSearch({ month: addMonths(month, -3) })}
          />
          <IconButton
            icon={ChevronRight}
            label="Later months"
            disabled={month >= thisMonth}
            onClick={() => setSearch({ month: addMonths(month, 3) })}
          />
          <h2>
            {anchor
              ? "Now choose the last day"
              : from
                ? `${from} to ${to}`
                : "Choose a first and a last day"}
          </h2>
        </div>
        {mayRun && (
          <div className="pushed">
            <DialogButton icon={History} label="Backfill" look="primary">
              {(close) => <BackfillDialog dag={dag} onClose={close} />}
            </DialogButton>
          </div>
        )}
      </div>
      <div className="months">
        {[-2, -1, 0].map((back) => (
          <Month
            key={addMonths(month, back)}
            dagId={dag.dag_id}
            month={addMonths(month, back)}
            from={from}
            to={to}
            onPick={pick}
          />
        ))}
      </div>
      <div className="legend">
        {Object.entries(DAY_STATES).map(([state, name]) => (
          <span key={state} className="state">
            <i className="square" data-state={state} />
            {inWords(name)}
          </span>
        ))}
        <span>Days are in {dag.timezone}.</span>
      </div>
      <Backfills dag={dag} />
    </div>
  );
}
