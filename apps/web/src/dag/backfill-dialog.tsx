import { type ReactNode, useState } from "react";
import { api, type Body } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { setSearch, useSearchValues } from "../ui/address.ts";
import { Check, Field } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Failure, Notice, toast } from "../ui/feedback.tsx";
import { counted, formatCount } from "../ui/format.ts";
import { useConfForm } from "./conf-form.tsx";
import type { Dag } from "./runs.ts";

type Reprocess = Body<"POST /api/v2/backfills">["reprocess_behavior"];

/** A year that is still being typed reads as 0002 or 0020. */
const FIRST_DAY = "1900";

const REPROCESS = [
  ["none", "Only the missing intervals"],
  ["failed", "The missing and the failed"],
  ["completed", "All, also those that succeeded"],
] as const;

export function BackfillDialog({ dag, onClose }: { dag: Dag; onClose: () => void }): ReactNode {
  const { from = "", to = "" } = useSearchValues();
  const [reprocess, setReprocess] = useState("none");
  const [limit, setLimit] = useState("");
  const [isBackwards, setBackwards] = useState(false);
  const conf = useConfForm(dag.params_schema);
  const span = {
    dag_id: dag.dag_id,
    from_date: from,
    to_date: to,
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
