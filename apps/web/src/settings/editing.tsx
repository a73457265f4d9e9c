// The pages of things that are added and edited keep the open form in the address: ?new or ?edit=NAME.
import { Pencil, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { setSearch } from "../ui/address.ts";
import { IconButton } from "../ui/controls.tsx";
import { Notice } from "../ui/feedback.tsx";

/** As `?new=`, it asks for a form with no name filled in. */
const UNNAMED = "-";

export function suggestedName(asked: string | undefined): string {
  return asked === undefined || asked === UNNAMED ? "" : asked;
}

export function closeForm(): void {
  setSearch({ new: undefined, edit: undefined });
}

export function AddButton({ label }: { label: string }): ReactNode {
  return (
    <button type="button" className="primary" onClick={() => setSearch({ new: UNNAMED })}>
      <Plus />
      {label}
    </button>
  );
}

export function EditButton({ name }: { name: string }): ReactNode {
  return (
    <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setSearch({ edit: name })} />
  );
}

export function FromEnvironment({ names }: { names: readonly string[] }): ReactNode {
  return (
    names.length > 0 && (
      <Notice tone="info">
        The server's environment also sets these, and wins over what is stored: {names.join(", ")}
      </Notice>
    )
  );
}
