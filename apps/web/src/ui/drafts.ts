// Between a JSON Schema's values and the text in a form's fields.
import { parseJson } from "./json.ts";

export interface Schema {
  readonly type?: string | readonly string[];
  readonly title?: string;
  readonly description?: string;
  readonly format?: string;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly anyOf?: readonly Schema[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly writeOnly?: boolean;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
}

export interface Setting extends Schema {
  readonly name: string;
  readonly label: string;
  readonly isRequired: boolean;
  /** Whether its text is the value, and not JSON. */
  readonly isText: boolean;
}

export type Drafts = Readonly<Record<string, string>>;

export function settingsOf(schema: Schema | null): Setting[] {
  return Object.entries(schema?.properties ?? {}).map(([name, declared]) => {
    const kinds = declared.anyOf?.filter(({ type }) => type !== "null");
    const field = kinds?.length === 1 ? { ...kinds[0], ...declared } : declared;
    const types = [field.type ?? []].flat().filter((type) => type !== "null");
    const type = types.length === 1 ? types[0] : undefined;
    return {
      ...field,
      type,
      name,
      label: field.title ?? name,
      enum: type === "boolean" ? [true, false] : field.enum,
      isRequired: schema?.required?.includes(name) === true && field.default === undefined,
      isText: type === "string",
    };
  });
}

export function draftOf({ isText, type }: Setting, value: unknown): string {
  if (value == null) return "";
  // A URI's query gives numbers and flags as text.
  const isPlain = isText || ["integer", "number", "boolean"].includes(type as string);
  return isPlain && typeof value === "string" ? value : JSON.stringify(value);
}

/** A blank field is left out. One that still shows its value in `before` keeps that value as it was. */
export function valuesOf(
  settings: readonly Setting[],
  drafts: Drafts,
  before: Record<string, unknown> = {},
): Record<string, unknown> {
  const entries = settings.flatMap((setting): [string, unknown][] => {
    const { name, type, label } = setting;
    const draft = Object.hasOwn(drafts, name) ? drafts[name] : "";
    if (!draft) return [];
    if (draft === draftOf(setting, before[name])) return [[name, before[name]]];
    if (setting.isText) return [[name, draft]];
    if (type !== "integer" && type !== "number") return [[name, parseJson(label, draft)]];
    // A hidden field takes any text, and JSON would send what is no number as null.
    if (!Number.isFinite(Number(draft))) throw new Error(`${label} is not a number.`);
    return [[name, Number(draft)]];
  });
  return Object.fromEntries(entries);
}
