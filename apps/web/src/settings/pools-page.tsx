import { type ReactNode, useState } from "react";
import { api, type Reply } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { useRole } from "../api/session.ts";
import { useSearchValues } from "../ui/address.ts";
import { Field } from "../ui/controls.tsx";
import { DeleteButton } from "../ui/dialog-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatCount } from "../ui/format.ts";
import { Page } from "../ui/layout.tsx";
import { PagedTable, usePaging } from "../ui/paging.tsx";
import { AddButton, closeForm, EditButton } from "./editing.tsx";

export function PoolsPage(): ReactNode {
  const { edit, new: asked } = useSearchValues();
  const paging = usePaging();
  const mayEdit = useRole("operator");
  const query = useApi("GET /api/v2/pools", { query: paging }, { keepsLast: true });
  const edited = query.data?.pools.find(({ name }) => name === edit);
  return (
    <Page
      title="Pools"
      about="Limits on how many tasks use something at once."
      actions={mayEdit && <AddButton label="Add pool" />}
    >
      <PagedTable
        query={query}
        paging={paging}
        rowsOf={(list) => list.pools}
        keyOf={(pool) => pool.name}
        columns={{
          Pool: (pool) => (
            <>
              <span className="name">{pool.name}</span>
              <small>{pool.description}</small>
            </>
          ),
          "Slots in use": ({ occupied_slots, slots }) => (
            <div className="row">
              <progress value={occupied_slots} max={slots || 1} aria-label="Slots in use" />
              {formatCount(occupied_slots)} of {formatCount(slots)}
            </div>
          ),
          "Tasks waiting": (pool) => formatCount(pool.scheduled_slots),
          Actions: ({ name }) =>
            mayEdit && (
              <>
                <EditButton name={name} />
                {name !== "default_pool" && (
                  <DeleteButton
                    subject={name}
                    act={() => api("DELETE /api/v2/pools/{name}", { params: { name } })}
                  >
                    Tasks that name it will wait until it is added again.
                  </DeleteButton>
                )}
              </>
            ),
        }}
      />
      {(edited || asked) && <PoolDialog key={edit} stored={edited} />}
    </Page>
  );
}

function PoolDialog({
  stored,
}: {
  stored: Reply<"GET /api/v2/pools/{name}"> | undefined;
}): ReactNode {
  const [name, setName] = useState(stored?.name ?? "");
  const [slots, setSlots] = useState(String(stored?.slots ?? 1));
  const [description, setDescription] = useState(stored?.description ?? "");
  const body = { name, slots: Number(slots), description };
  const save = useAction(
    () =>
      stored
        ? api("PATCH /api/v2/pools/{name}", { params: { name }, body })
        : api("POST /api/v2/pools", { body }),
    closeForm,
  );
  return (
    <Dialog title={stored ? `Edit ${stored.name}` : "Add a pool"} action={save} onClose={closeForm}>
      <div className="pairs">
        <Field
          label="Name"
          required
          readOnly={stored !== undefined}
          value={name}
          onChange={setName}
        />
        <Field
          label="Slots"
          hint="Zero holds back all of its tasks."
          type="number"
          min={0}
          required
          value={slots}
          onChange={setSlots}
        />
      </div>
      <Field label="Description" value={description} onChange={setDescription} />
    </Dialog>
  );
}
