import type { ReactNode } from "react";
import { Field } from "./controls.tsx";
import { draftOf, type Setting } from "./drafts.ts";

export const MASK = "***";

interface Props {
  readonly setting: Setting;
  readonly value: string;
  readonly onChange: (value: string) => void;
  /** A secret is stored, which the form was not given. */
  readonly isStored?: boolean;
}

export function SettingField({ setting, value, onChange, isStored }: Props): ReactNode {
  const { label, description, type, isRequired } = setting;
  const fallback = draftOf(setting, setting.default);
  const shared = {
    label,
    hint: description,
    value,
    onChange,
    required: isRequired,
    placeholder: fallback,
  };

  if (isStored && value !== "") {
    const hint = (
      <>
        It is kept unless you type a new one.{" "}
        <button type="button" className="link" onClick={() => onChange("")}>
          Remove it
        </button>
      </>
    );
    return (
      <Field
        label={label}
        hint={hint}
        type="password"
        autoComplete="new-password"
        placeholder="Stored"
        value={value === MASK ? "" : value}
        onChange={(typed) => onChange(typed || MASK)}
      />
    );
  }
  if (setting.enum) {
    const texts = new Set([...setting.enum.map((choice) => draftOf(setting, choice)), value]);
    texts.delete("");
    const blank = isRequired ? "Choose…" : `Default${fallback && ` (${fallback})`}`;
    return (
      <Field
        {...shared}
        choices={[["", blank], ...[...texts].map((text) => [text, text] as const)]}
      />
    );
  }
  if (setting.writeOnly) return <Field {...shared} type="password" autoComplete="new-password" />;
  if (type === "integer" || type === "number")
    return (
      <Field
        {...shared}
        type="number"
        step={type === "integer" ? 1 : "any"}
        min={setting.minimum}
        max={setting.maximum}
      />
    );
  if (setting.isText)
    return <Field {...shared} type={setting.format === "date" ? "date" : "text"} />;
  return <Field {...shared} rows={2} hint={`${description ?? ""} As JSON.`} />;
}
