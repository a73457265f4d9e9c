import { Braces } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, type Reply } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { useSearchValues } from "../ui/address.ts";
import { Field, SearchBox } from "../ui/controls.tsx";
import { DeleteButton } from "../ui/dialog-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Empty } from "../ui/feedback.tsx";
import { Page } from "../ui/layout.tsx";
import { PagedTable, usePaging } from "../ui/paging.tsx";
import { MASK } from "../ui/setting-field.tsx";
import { AddButton, closeForm, EditButton, FromEnvironment, suggestedName } from "./editing.tsx";

const MAX_LISTED_LENGTH = 140;

const MASKING = {
  null: "Automatic",
  true: "Secret",
  false: "Not secret",
};
const MASKING_HINTS = {
  null: "It is masked if its key has a word such as password or token, unless it is a plain setting.",
  true: "It is hidden here, and masked in logs and results.",
  false: "It is shown here, and in logs and results.",
};
type Masking = keyof typeof MASKING;

export function VariablesPage(): ReactNode {
  const { search, edit, new: asked } = useSearchValues();
  const paging = usePaging();
  const query = useApi(
    "GET /api/v2/variables",
    { query: { ...paging, variable_key_pattern: search } },
    { keepsLast: true },
  );
  const edited = query.data?.variables.find(({ key }) => key === edit);
  return (
    <Page
      title="Variables"
      about="Settings that DAGs read. They are stored encrypted."
      actions={
        <>
          <SearchBox label="Search variables" />
          <AddButton label="Add variable" />
        </>
      }
    >
      <PagedTable
        query={query}
        paging={paging}
        rowsOf={(list) => list.variables}
        keyOf={(row) => row.key}
        empty={
          <Empty icon={Braces} title={search ? "No variable matches" : "No variables yet"}>
            A task reads one with <code>variable("key")</code>.
          </Empty>
        }
        columns={{
          Key: (row) => (
            <>
              <span className="name">{row.key}</span>
              <small>{row.description}</small>
            </>
          ),
          Value: ({ value }) => (
            <code>
              {value.length > MAX_LISTED_LENGTH ? `${value.slice(0, MAX_LISTED_LENGTH)}…` : value}
            </code>
          ),
          Masking: (row) => MASKING[`${row.is_secret}`],
          Actions: ({ key }) => (
            <>
              <EditButton name={key} />
              <DeleteButton
                subject={key}
                act={() => api("DELETE /api/v2/variables/{key}", { params: { key } })}
              >
                Tasks that read it with no fallback will fail.
              </DeleteButton>
            </>
          ),
        }}
      />
      <FromEnvironment names={query.data?.from_environment ?? []} />
      {(edited || asked) && (
        <VariableDialog key={edit} stored={edited} name={suggestedName(asked)} />
      )}
    </Page>
  );
}

function VariableDialog({
  stored,
  name,
}: {
  stored: Reply<"GET /api/v2/variables/{key}"> | undefined;
  name: string;
}): ReactNode {
  const isHidden = stored?.value === MASK;
  const [key, setKey] = useState(stored?.key ?? name);
  const [typed, setTyped] = useState(isHidden ? "" : (stored?.value ?? ""));
  const [description, setDescription] = useState(stored?.description ?? "");
  const [masking, setMasking] = useState<Masking>(`${stored?.is_secret ?? null}`);
  const body = {
    key,
    value: isHidden ? typed || MASK : typed,
    description: description || null,
    is_secret: masking === "null" ? null : masking === "true",
  };
  const save = useAction(
    () =>
      stored
        ? api("PATCH /api/v2/variables/{key}", { params: { key }, body })
        : api("POST /api/v2/variables", { body }),
    closeForm,
  );
  const hint = isHidden
    ? "It is kept unless you type a new one."
    : stored?.value.includes(MASK)
      ? `Each ${MASK} that you leave keeps its secret.`
      : undefined;
  return (
    <Dialog
      title={stored ? `Edit ${stored.key}` : "Add a variable"}
      action={save}
      onClose={closeForm}
    >
      <Field label="Key" required readOnly={stored !== undefined} value={key} onChange={setKey} />
      <Field
        label="Value"
        hint={hint}
        rows={5}
        placeholder={isHidden ? "Stored" : undefined}
        value={typed}
        onChange={setTyped}
      />
      <Field
        label="Masking"
        hint={MASKING_HINTS[masking]}
        choices={Object.entries(MASKING)}
        value={masking}
        onChange={(chosen) => setMasking(chosen as Masking)}
      />
      <Field label="Description" value={description} onChange={setDescription} />
    </Dialog>
  );
}
