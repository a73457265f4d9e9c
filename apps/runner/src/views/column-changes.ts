import type { Columns } from "@millrace/core";

/** A type is null on the side where the column is absent. */
export interface ColumnChange {
  readonly name: string;
  readonly before: string | null;
  readonly after: string | null;
}

export function columnChanges(before: Columns, after: Columns): ColumnChange[] {
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((name) => ({ name, before: was.get(name) ?? null, after: is.get(name) ?? null }))
    .filter((change) => change.before !== change.after);
}

export function describeColumnChange({ name, before, after }: ColumnChange): string {
  if (before === null) return `${name} was added`;
  return after === null ? `${name} was removed` : `${name} changed from ${before} to ${after}`;
}
