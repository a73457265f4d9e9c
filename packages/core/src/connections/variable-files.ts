import { refusal } from "../errors.ts";
import { INEXACT_JSON, isExactJson, isRecord, parseJson } from "../json.ts";

export interface VariableEntry {
  readonly key: string;
  readonly value: string;
  readonly description: string | null;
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
    const { value, description } = isDescribed(entry) ? entry : { value: entry, description: null };
    return { key, value: asText(key, value), description: description || null };
  });
}

/** What to write as JSON. Values are in clear, and importing them gives back the same text. */
export function variablesToExport(variables: Iterable<VariableEntry>): Record<string, unknown> {
  return Object.fromEntries(
    [...variables].map(({ key, value: text, description }) => {
      const value = parsedIfLossless(text);
      return [key, description ? { description, value } : value];
    }),
  );
}

function isDescribed(entry: unknown): entry is { value: unknown; description: string | null } {
  return (
    isRecord(entry) &&
    Object.keys(entry).length === 2 &&
    "value" in entry &&
    (typeof entry.description === "string" || entry.description === null)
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
