import { type LucideIcon, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { Link } from "wouter";
import { setSearch, useSearchValues } from "./address.ts";

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<"button">): ReactNode {
  return (
    <button type="button" className="icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

/** Values with their labels. */
type Choices = readonly (readonly [string | number, string])[];

function optionsOf(choices: Choices): ReactNode {
  return choices.map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

interface Editable {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

type FieldProps = Editable & {
  readonly hint?: ReactNode;
  /** Makes it a list to choose from. */
  readonly choices?: Choices;
  /** Makes it a text area. */
  readonly rows?: number;
} & Pick<
    ComponentProps<"input">,
    | "type"
    | "required"
    | "readOnly"
    | "placeholder"
    | "autoComplete"
    | "autoFocus"
    | "min"
    | "max"
    | "step"
    | "maxLength"
  >;

export function Field({ label, hint, onChange, choices, rows, ...rest }: FieldProps): ReactNode {
  const id = useId();
  const shared = {
    ...rest,
    id,
    "aria-describedby": hint ? `${id}-hint` : undefined,
    spellCheck: false,
    autoCapitalize: "off",
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {choices ? (
        <select {...shared}>{optionsOf(choices)}</select>
      ) : rows ? (
        <textarea {...shared} rows={rows} />
      ) : (
        <input {...shared} />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Check({
  label,
  value,
  onChange,
}: {
  label: string;
  value: boolean;
  onChange: (value: boolean) => void;
}): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

export function Select({
  label,
  value,
  onChange,
  choices,
}: Editable & { choices: Choices }): ReactNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {optionsOf(choices)}
    </select>
  );
}

/** Its text is the address's parameter of this name. */
export function SearchBox({
  label,
  name = "search",
  ...rest
}: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={250}
        value={useSearchValues()[name] ?? ""}
        onChange={(event) =>
          setSearch({
            [name]: event.target.value,
            ...(name === "search" ? { offset: undefined } : {}),
          })
        }
        {...rest}
      />
    </div>
  );
}

interface Tab {
  readonly label: string;
  readonly href: string;
  readonly isCurrent: boolean;
}

export function Tabs({
  label,
  tabs,
  look = "tabs",
}: {
  label: string;
  tabs: readonly Tab[];
  look?: "tabs" | "segments";
}): ReactNode {
  return (
    <nav className={look} aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.label} href={tab.href} aria-current={tab.isCurrent ? "page" : undefined}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
