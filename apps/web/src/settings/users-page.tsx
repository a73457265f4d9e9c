import { type ReactNode, useState } from "react";
import { api, type Reply } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { type Role, ROLES } from "../api/session.ts";
import { useSearchValues } from "../ui/address.ts";
import { Field } from "../ui/controls.tsx";
import { DeleteButton } from "../ui/dialog-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { inWords } from "../ui/format.ts";
import { Page } from "../ui/layout.tsx";
import { PagedTable, usePaging } from "../ui/paging.tsx";
import { Ago } from "../ui/time.tsx";
import { AddButton, closeForm, EditButton } from "./editing.tsx";

export function UsersPage(): ReactNode {
  const { edit, new: asked } = useSearchValues();
  const paging = usePaging();
  const query = useApi("GET /api/v2/users", { query: paging }, { keepsLast: true });
  const edited = query.data?.users.find(({ username }) => username === edit);
  return (
    <Page
      title="Users"
      about="Who may sign in, and what they may do."
      actions={<AddButton label="Add user" />}
    >
      <PagedTable
        query={query}
        paging={paging}
        rowsOf={(list) => list.users}
        keyOf={(user) => user.username}
        columns={{
          User: (user) => <span className="name">{user.username}</span>,
          Role: ({ role }) => (
            <>
              {inWords(role)}
              <small>{ROLES[role]}</small>
            </>
          ),
          "Last sign-in": ({ last_sign_in }) =>
            last_sign_in ? <Ago at={last_sign_in} /> : "Never",
          Actions: ({ username }) => (
            <>
              <EditButton name={username} />
              <DeleteButton
                subject={username}
                act={() => api("DELETE /api/v2/users/{username}", { params: { username } })}
              >
                Their sessions and API tokens end at once.
              </DeleteButton>
            </>
          ),
        }}
      />
      {(edited || asked) && <UserDialog key={edit} stored={edited} />}
    </Page>
  );
}

function UserDialog({ stored }: { stored: Reply<"POST /api/v2/users"> | undefined }): ReactNode {
  const [username, setUsername] = useState(stored?.username ?? "");
  const [role, setRole] = useState<Role>(stored?.role ?? "viewer");
  const [password, setPassword] = useState("");
  const save = useAction(
    () =>
      stored
        ? api("PATCH /api/v2/users/{username}", {
            params: { username },
            body: { role, password: password || undefined },
          })
        : api("POST /api/v2/users", { body: { username, role, password } }),
    closeForm,
  );
  return (
    <Dialog
      title={stored ? `Edit ${stored.username}` : "Add a user"}
      action={save}
      onClose={closeForm}
    >
      <Field
        label="Username"
        required
        readOnly={stored !== undefined}
        value={username}
        onChange={setUsername}
      />
      <Field
        label="Role"
        hint={`${ROLES[role]}.`}
        choices={Object.keys(ROLES).map((each) => [each, inWords(each)])}
        value={role}
        onChange={(chosen) => setRole(chosen as Role)}
      />
      <Field
        label={stored ? "New password" : "Password"}
        hint={
          stored
            ? "Leave it blank to keep theirs. A new one signs them out."
            : "At least 8 characters."
        }
        type="password"
        autoComplete="new-password"
        required={!stored}
        value={password}
        onChange={setPassword}
      />
    </Dialog>
  );
}
