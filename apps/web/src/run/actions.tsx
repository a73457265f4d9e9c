import { Ban, CircleStop, Flag, RotateCcw, StickyNote } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { useRole } from "../api/session.ts";
import { Check, Field } from "../ui/controls.tsx";
import { Confirm, DialogButton } from "../ui/dialog-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { counted, formatCount } from "../ui/format.ts";
import { isOver, Square, type State, STATE_NAMES } from "../ui/state.tsx";
import { nameOf, type Target } from "./target.ts";

type Marked = "success" | "failed" | "skipped";

function change(
  { task_id, map_index, ...run }: Target,
  { state, note }: { state?: Marked; note?: string },
): Promise<unknown> {
  return task_id === undefined
    ? api("PATCH /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}", {
        params: run,
        body: { state: state as Exclude<Marked, "skipped">, note },
      })
    : api("PATCH /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances/{task_id}", {
        params: { ...run, task_id },
        query: { map_index },
        body: { new_state: state, note },
      });
}

interface Props {
  readonly target: Target;
  readonly state: State;
  readonly note: string | null;
  readonly isMap?: boolean;
}
type DialogProps = Props & { readonly onClose: () => void };

export function Actions(props: Props): ReactNode {
  const { target, state, isMap } = props;
  const { task_id, map_index } = target;
  if (!useRole("operator")) return null;
  return (
    <div className="row actions">
      <DialogButton icon={RotateCcw} label="Clear">
        {(close) => <ClearDialog {...props} onClose={close} />}
      </DialogButton>
      {state !== "cancelled" && (
        <DialogButton icon={Flag} label="Mark">
          {(close) => <MarkDialog {...props} onClose={close} />}
        </DialogButton>
      )}
      {task_id !== undefined && state !== "pending" && !isOver(state) && (
        <DialogButton icon={CircleStop} label="Stop">
          {(close) => (
            <Confirm
              verb="Stop"
              subject={nameOf(target)}
              act={() =>
                api(
                  "POST /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances/{task_id}/stop",
                  { params: { ...target, task_id }, query: { map_index } },
                )
              }
              onClose={close}
            >
              It fails, and is not retried. {isMap && "Its finished items stay as they are. "}Clear
              it to run it again.
            </Confirm>
          )}
        </DialogButton>
      )}
      {task_id === undefined && !isOver(state) && (
        <DialogButton icon={Ban} label="Cancel">
          {(close) => (
            <Confirm
              verb="Cancel"
              subject="this run"
              act={() =>
                api("POST /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/cancel", { params: target })
              }
              onClose={close}
            >
              Its running tasks are stopped, any teardowns run, and the run fails. Clearing its
              failed tasks resumes it.
            </Confirm>
          )}
        </DialogButton>
      )}
      <DialogButton icon={StickyNote} label="Note">
        {(close) => <NoteDialog {...props} onClose={close} />}
      </DialogButton>
    </div>
  );
}

const MAX_LISTED = 200;

/** Such as "3 items and 1 task". */
function countCleared(cleared: readonly { map_index: number }[]): string {
  const items = cleared.filter(({ map_index }) => map_index >= 0).length;
  const tasks = counted(cleared.length - items, "task");
  if (items === 0) return tasks;
  return items === cleared.length
    ? counted(items, "item")
    : `${counted(items, "item")} and ${tasks}`;
}

function ClearDialog({ target, state, isMap, onClose }: DialogProps): ReactNode {
  const { task_id, map_index, ...params } = target;
  const isTask = task_id !== undefined;
  const [options, setOptions] = useState({
    include_downstream: isTask,
    include_upstream: false,
    only_failed: !isTask && state === "failed",
    all_items: false,
    run_on_latest_version: true,
  });
  const body = { ...options, task_ids: isTask ? [task_id] : undefined, map_index };
  const route = "POST /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/clear";
  // The list of a large map is too costly to read again at every change.
  const [isFixed, setFixed] = useState(false);
  const preview = useApi(route, { params, body }, { keepsLast: true, isFixed });
  const clear = useAction(() => api(route, { params, body: { ...body, dry_run: false } }), onClose);
  const count = preview.data?.total_entries ?? 0;
  if (count > MAX_LISTED && !isFixed) setFixed(true);
  const option = (name: keyof typeof options, label: string): ReactNode => (
    <Check
      label={label}
      value={options[name]}
      onChange={(value) => setOptions({ ...options, [name]: value })}
    />
  );

  return (
    <Dialog
      title={`Clear ${nameOf(target)}`}
      verb={`Run ${countCleared(preview.data?.task_instances ?? [])}${state === "cancelled" ? "" : " again"}`}
      action={clear}
      isReady={count > 0 && !preview.isPlaceholderData}
      onClose={onClose}
    >
      <div className="pairs">
        {isTask && option("include_downstream", "Also the tasks after it")}
        {isTask && option("include_upstream", "Also the tasks before it")}
        {option("only_failed", "Only those that failed")}
        {isMap &&
          state !== "success" &&
          !options.only_failed &&
          option("all_items", "Also the items that did not fail")}
        {option("run_on_latest_version", "On the latest code")}
      </div>
      <Loaded query={preview}>
        {({ task_instances }) => (
          <ul className="items card" aria-label="What will run again">
            {count === 0 && <li className="muted">No task matches.</li>}
            {task_instances.slice(0, MAX_LISTED).map((task) => (
              <li key={nameOf(task)} className="state">
                <Square state={task.state} />
                {nameOf(task)}
              </li>
            ))}
            {count > MAX_LISTED && (
              <li className="muted">and {formatCount(count - MAX_LISTED)} more</li>
            )}
          </ul>
        )}
      </Loaded>
      <small>Earlier tries and their logs are kept.</small>
    </Dialog>
  );
}

function MarkDialog({ target, state, isMap, onClose }: DialogProps): ReactNode {
  const isTask = target.task_id !== undefined;
  const states: Marked[] = isTask ? ["success", "failed", "skipped"] : ["success", "failed"];
  // Accepting the default must never pass off unfinished work as done.
  const [chosen, setChosen] = useState<string>(
    state === "success" || !isOver(state) ? "failed" : "success",
  );
  const mark = useAction(() => change(target, { state: chosen as Marked }), onClose);
  return (
    <Dialog title={`Mark ${nameOf(target)}`} verb="Mark" action={mark} onClose={onClose}>
      <Field
        label="New state"
        hint={
          isTask
            ? `It is stopped if it runs, and the run goes on from there. ${isMap ? "Its finished items stay as they are. " : ""}No callback is called.`
            : "Its open tasks are stopped and take the same state. No callback is called."
        }
        choices={states.map((each) => [each, STATE_NAMES[each]])}
        value={chosen}
        onChange={setChosen}
      />
    </Dialog>
  );
}

function NoteDialog({ target, note, onClose }: DialogProps): ReactNode {
  const [text, setText] = useState(note ?? "");
  const save = useAction(() => change(target, { note: text }), onClose);
  return (
    <Dialog title={`Note on ${nameOf(target)}`} action={save} onClose={onClose}>
      <Field label="Note" rows={4} maxLength={4000} value={text} onChange={setText} />
    </Dialog>
  );
}
