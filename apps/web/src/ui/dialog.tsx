import type { UseMutationResult } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { IconButton } from "./controls.tsx";
import { Failure } from "./feedback.tsx";

interface Props {
  readonly title: string;
  readonly onClose: () => void;
  /** What submitting does. Without it the dialog only informs. */
  readonly action?: Pick<UseMutationResult<unknown, Error, void>, "isPending" | "error"> & {
    mutate(): void;
  };
  readonly verb?: string;
  readonly isDangerous?: boolean;
  readonly isReady?: boolean;
  /** Stands at the left of the buttons. */
  readonly aside?: ReactNode;
  /** Stays in view above the buttons. */
  readonly outcome?: ReactNode;
  readonly children: ReactNode;
}

export function Dialog({
  title,
  onClose,
  action,
  verb = "Save",
  isDangerous,
  isReady = true,
  aside,
  outcome,
  children,
}: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("input:not([readonly]), textarea, select")?.focus();
    // Closing gives the focus back to what opened it.
    return () => element?.close();
  }, []);

  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <form
        autoComplete="off"
        // The browser cannot point at a field that is folded away.
        onInvalid={({ target }) => (target as Element).closest("details")?.setAttribute("open", "")}
        onSubmit={(event) => {
          event.preventDefault();
          if (!action?.isPending) action?.mutate();
        }}
      >
        <div className="dialog-head">
          <h2 id={id}>{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </div>
        <div className="dialog-body">{children}</div>
        <div className="dialog-outcome">
          {outcome}
          <Failure error={action?.error ?? null} />
        </div>
        <div className="dialog-foot">
          {aside}
          <button type="button" className="pushed" onClick={onClose}>
            {action ? (isDangerous ? "Back" : "Cancel") : "Done"}
          </button>
          {action && (
            <button
              type="submit"
              className={isDangerous ? "danger" : "primary"}
              disabled={!isReady || action.isPending}
            >
              {verb}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
