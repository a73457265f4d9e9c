import { useMutation } from "@tanstack/react-query";
import { PlugZap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, type Body } from "../api/client.ts";
import { useAction } from "../api/queries.ts";
import { Field } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import type { Setting } from "../ui/drafts.ts";
import { Failure, Loading, Notice } from "../ui/feedback.tsx";
import { MASK, SettingField } from "../ui/setting-field.tsx";
import {
  type ConnectionType,
  fieldsOf,
  formOf,
  isField,
  settingsOfType,
  type Stored,
  storedValues,
  typeNamed,
} from "./connection-form.ts";
import { closeForm } from "./editing.tsx";

interface Props {
  readonly stored: Stored | undefined;
  readonly name: string;
  /** Undefined while the providers are being asked. */
  readonly types: readonly ConnectionType[] | undefined;
}

export function ConnectionDialog({ stored, name, types }: Props): ReactNode {
  const before = storedValues(stored);
  const known = types ?? [];
  const [connection_id, setId] = useState(stored?.connection_id ?? name);
  const [conn_type, setType] = useState(stored?.conn_type ?? "postgres");
  const [description, setDescription] = useState(stored?.description ?? "");
  const type = typeNamed(known, conn_type);
  const settings = settingsOfType(type);
  const [form, setForm] = useState(() => formOf(settings, stored));

  const body = (): Body<"POST /api/v2/connections"> => ({
    ...fieldsOf(settings, form, stored),
    connection_id,
    conn_type,
    description,
  });
  const save = useAction(
    async () =>
      stored
        ? api("PATCH /api/v2/connections/{connection_id}", {
            params: { connection_id },
            body: body(),
          })
        : api("POST /api/v2/connections", { body: body() }),
    closeForm,
  );
  const test = useMutation({
    mutationFn: async () =>
      api("POST /api/v2/connections/test", {
        body: { ...body(), connection_id: stored?.connection_id },
      }),
  });

  function edit(changes: Partial<typeof form>): void {
    setForm({ ...form, ...changes });
    test.reset();
  }

  function changeType(chosen: string): void {
    const next = formOf(settingsOfType(typeNamed(known, chosen)), stored);
    edit({
      drafts: { ...next.drafts, ...form.drafts },
      others: stored ? next.others : form.others,
    });
    setType(chosen);
  }

  const isMain = (setting: Setting): boolean =>
    isField(setting.name) ||
    setting.isRequired ||
    before[setting.name] !== undefined ||
    settings.length <= 6;
  const fields = (shown: readonly Setting[]): ReactNode => (
    <div className="pairs">
      {shown.map((setting) => (
        <SettingField
          key={setting.name}
          setting={setting}
          value={form.drafts[setting.name] ?? ""}
          isStored={before[setting.name] === MASK}
          onChange={(value) => edit({ drafts: { ...form.drafts, [setting.name]: value } })}
        />
      ))}
    </div>
  );
  const typeNames = new Set([
    ...known.map((each) => each.name),
    "generic",
    stored?.conn_type ?? conn_type,
  ]);

  return (
    <Dialog
      title={stored ? `Edit ${stored.connection_id}` : "Add a connection"}
      action={save}
      isReady={types !== undefined}
      onClose={closeForm}
      aside={
        type?.canTest && (
          <button type="button" disabled={test.isPending} onClick={() => test.mutate()}>
            <PlugZap />
            {test.isPending ? "Testing…" : "Test"}
          </button>
        )
      }
      outcome={
        test.data ? (
          <Notice tone={test.data.status ? "good" : "bad"} role="status">
            {test.data.message}
          </Notice>
        ) : (
          <Failure error={test.error} />
        )
      }
    >
      {types ? (
        <>
          <div className="pairs">
            <Field
              label="Connection id"
              required
              readOnly={stored !== undefined}
              value={connection_id}
              onChange={setId}
            />
            <Field
              label="Type"
              choices={[...typeNames].map((each) => [each, each])}
              value={conn_type}
              onChange={changeType}
            />
          </div>
          {fields(settings.filter(isMain))}
          <Field label="Description" value={description} onChange={setDescription} />
          <details open={form.others !== "" || undefined}>
            <summary>More settings</summary>
            {fields(settings.filter((setting) => !isMain(setting)))}
            <Field
              label="Other extras"
              hint="A JSON object."
              placeholder="{}"
              rows={3}
              value={form.others}
              onChange={(others) => edit({ others })}
            />
          </details>
        </>
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}
