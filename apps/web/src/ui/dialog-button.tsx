import { type LucideIcon, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/queries.ts";
import { IconButton } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";

interface Props {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly look?: "primary" | "icon";
  readonly children: (close: () => void) => ReactNode;
}

export function DialogButton({ icon: Icon, label, look, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const open = (): void => setOpen(true);
  return (
    <>
      {look === "icon" ? (
        <IconButton icon={Icon} label={label} onClick={open} />
      ) : (
        <button type="button" className={look} onClick={open}>
          <Icon />
          {label}
        </button>
      )}
      {isOpen && children(() => setOpen(false))}
    </>
  );
}

interface Question {
  readonly verb: string;
  readonly subject: string;
  readonly act: () => Promise<unknown>;
  readonly children: ReactNode;
}

export function Confirm({
  verb,
  subject,
  act,
  children,
  onClose,
}: Question & { onClose: () => void }): ReactNode {
  const action = useAction(act, onClose);
  return (
    <Dialog title={`${verb} ${subject}?`} verb={verb} isDangerous action={action} onClose={onClose}>
      <p>{children}</p>
    </Dialog>
  );
}

export function DeleteButton({
  verb = "Delete",
  ...question
}: Omit<Question, "verb"> & { verb?: string }): ReactNode {
  return (
    <DialogButton icon={Trash2} label={`${verb} ${question.subject}`} look="icon">
      {(close) => <Confirm {...question} verb={verb} onClose={close} />}
    </DialogButton>
  );
}
