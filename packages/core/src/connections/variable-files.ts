import { refusal } from "../errors.ts";
import { INEXACT_JSON, isExactJson, isRecord, parseJson } from "../json.ts";

export interface VariableEntry {
  readonly key: string;
  readonly value: string;
  readonly description: string | null;
  /** Whether it is masked. Null leaves that to its key and value, and so does undefined for a new one. */
  readonly isSecret?: boolean | null;
}

/** Reads a parsed export file. A value that is not text is kept as its JSON. */
export function variablesFromExport(file: unknown): VariableEntry[] {
  if (!isRecord(file)) {
    throw refusal(
      "variable/invalid-file",
      "The file does not map variable keys to values.",
      'Give one written by "variables export", such as {"bucket": "sales"}.',
    );
  }
  return Object.entries(file).map(([key, entry]) => {
    const { value, description, is_secret } = isDescribed(entry) ? entry : { value: entry };
    if (is_secret !== undefined && is_secret !== null && typeof is_secret !== "boolean") {
      throw refusal(
        "variable/invalid-file",
        `The "is_secret" of variable "${key}" is not true, false or null.`,
        "Write it without quotes.",
      );
    }
    return {
      key,
      value: asText(key, value),
      description: description || null,
      isSecret: is_secret,
    };
  });
}

/** What to write as JSON. Values are in clear, and importing them gives back the same text. */
export function variablesToExport(variables: Iterable<VariableEntry>): Record<string, unknown> {
  return Object.fromEntries(
    [...variables].map(({ key, value: text, description, isSecret }) => {
      const value = parsedIfLossless(text);
      if (typeof isSecret === "boolean") return [key, { description, value, is_secret: isSecret }];
      return [key, description ? { description, value } : value];
    }),
  );
}

function isDescribed(
  entry: unknown,
): entry is { value: unknown; description?: string | null; is_secret?: unknown } {
  if (!isRecord(entry) || !("value" in entry)) return false;
  const fields = Object.keys(entry);
  return (
    fields.length > 1 &&
    fields.every((field) => ["value", "description", "is_secret"].includes(field)) &&
    typeof (entry.description ?? "") === "string"
  );
}

function asText(key: string, value: unknown): string {
  if (typeof value === "string") return value;
  if (isExactJson(value)) return JSON.stringify(value);
  throw refusal(
    "variable/invalid-file",
    `Variable "${key}" holds ${INEXACT_JSON}.`,
    "Put the value in quotes, so that it is imported as text.",
  );
}

function parsedIfLossless(text: string): unknown {
  const parsed = parseJson(text);
  // An importer would unquote a string, and could take an object's `value` for the variable's.
  const isAmbiguous = typeof parsed === "string" || (isRecord(parsed) && "value" in parsed);
  return !isAmbiguous && isExactJson(parsed) && JSON.stringify(parsed) === text ? parsed : text;
}
