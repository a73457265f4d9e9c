import { Ban, CalendarOff, ChevronLeft, ChevronRight, History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, type Body } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { useRole } from "../api/session.ts";
import { setSearch, useSearchValues } from "../ui/address.ts";
import { Check, Field, IconButton } from "../ui/controls.tsx";
import { Confirm, DialogButton } from "../ui/dialog-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Empty, Failure, Notice, toast } from "../ui/feedback.tsx";
import { counted, formatCount, formatTime, inWords } from "../ui/format.ts";
import { Table } from "../ui/layout.tsx";
import { Pager, usePaging } from "../ui/paging.tsx";
import { StateBadge } from "../ui/state.tsx";
import { Ago } from "../ui/time.tsx";
import { useConfForm } from "./conf-form.tsx";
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

type Reprocess = Body<"POST /api/v2/backfills">["reprocess_behavior"];

/** A year that is still being typed reads as 0002 or 0020. */
const FIRST_DAY = "1900";

const REPROCESS = [
  ["none", "Only the missing intervals"],
  ["failed", "The missing and the failed"],
  ["completed", "All, also those that succeeded"],
] as const;

function BackfillDialog({ dag, onClose }: { dag: Dag; onClose: () => void }): ReactNode {
  const { from = "", to = "" } = useSearchValues();
  const [reprocess, setReprocess] = useState("none");
  const [limit, setLimit] = useState("");
  const [isBackwards, setBackwards] = useState(false);
  const conf = useConfForm(dag.params_schema);
  const span = {
    dag_id: dag.dag_id,
    from_date: from,
    to_date: `${to}T23:59:59.999`,
    reprocess_behavior: reprocess as Reprocess,
  };
  const preview = useApi(
    "POST /api/v2/backfills/dry_run",
    { body: span },
    { enabled: from >= FIRST_DAY && to >= FIRST_DAY, isFixed: true },
  );
  const count = preview.data?.total_entries ?? 0;
  const repeats = preview.data?.backfills.filter(({ action }) => action === "rerun").length;
  const create = useAction(
    async () =>
      api("POST /api/v2/backfills", {
        body: {
          ...span,
          run_backwards: isBackwards,
          max_active_runs: Number(limit) || undefined,
          dag_run_conf: conf.read(),
        },
      }),
    () => {
      toast(`Queued ${counted(count, "run")}.`);
      onClose();
    },
  );
  const outcome = preview.data ? (
    <Notice tone="info" role="status">
      {count === 0
        ? "No interval in this span is left to run."
        : `${counted(count, "interval")} will run${repeats ? `, ${formatCount(repeats)} of them again` : ""}.`}
    </Notice>
  ) : (
    <Failure error={preview.error} />
  );

  return (
    <Dialog
      title={`Backfill ${dag.dag_id}`}
      verb="Start"
      action={create}
      isReady={count > 0}
      outcome={outcome}
      onClose={onClose}
    >
      <div className="pairs">
        <Field
          label="First day"
          type="date"
          required
          value={from}
          onChange={(day) => setSearch({ from: day })}
        />
        <Field
          label="Last day"
          type="date"
          required
          value={to}
          onChange={(day) => setSearch({ to: day })}
        />
      </div>
      <Field label="What to run" choices={REPROCESS} value={reprocess} onChange={setReprocess} />
      <details>
        <summary>Order, limit and params</summary>
        <Check label="Newest first" value={isBackwards} onChange={setBackwards} />
        <Field
          label="Runs at once"
          type="number"
          min={1}
          max={dag.max_active_runs}
          placeholder={String(dag.max_active_runs)}
          value={limit}
          onChange={setLimit}
        />
        {conf.fields}
      </details>
    </Dialog>
  );
}

function Backfills({ dag }: { dag: Dag }): ReactNode {
  const paging = usePaging(10);
  const mayCancel = useRole("operator");
  const { data } = useApi(
    "GET /api/v2/backfills",
    { query: { ...paging, dag_id: dag.dag_id } },
    { keepsLast: true },
  );
  if (!data?.total_entries) return null;
  return (
    <>
      <Table
        rows={data.backfills}
        keyOf={({ id }) => id}
        columns={{
          Backfill: ({ from_date, to_date }) =>
            [from_date, to_date].map((at) => formatTime(at, dag.timezone, "long")).join(" to "),
          State: ({ state }) =>
            state === "cancelled" ? "Cancelled" : <StateBadge state={state} />,
          Progress: ({ runs }) => {
            const [ended, all] = [
              runs.success + runs.failed,
              Object.values(runs).reduce((sum, count) => sum + count),
            ];
            return (
              <div className="row">
                <progress value={ended} max={all || 1} aria-label="Runs ended" />
                {formatCount(ended)} of {formatCount(all)}
                {runs.failed > 0 && `, ${formatCount(runs.failed)} failed`}
              </div>
            );
          },
          Started: ({ created_at }) => <Ago at={created_at} />,
          Actions: ({ id, state }) =>
            mayCancel &&
            state === "running" && (
              <DialogButton icon={Ban} label={`Cancel backfill ${id}`} look="icon">
                {(close) => (
                  <Confirm
                    verb="Cancel backfill"
                    subject={String(id)}
                    act={() => api("PUT /api/v2/backfills/{id}/cancel", { params: { id } })}
                    onClose={close}
                  >
                    Its queued runs will not start. Those under way go on to their end.
                  </Confirm>
                )}
              </DialogButton>
            ),
        }}
      />
      <Pager {...paging} total={data.total_entries} />
    </>
  );
}
