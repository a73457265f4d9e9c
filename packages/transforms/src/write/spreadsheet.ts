import { substitute } from "../engine/sql.ts";

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Text that
// already has apostrophes before such a start gets one more, so that the change can be undone.
const FORMULA_START = String.raw`'*(?:[\t\r\n]| *[=+\-@＝＋－＠])`;

export function guardFormula(sql: string): string {
  return substitute(sql, `^(${FORMULA_START})`, String.raw`'\1`);
}

export function unguardFormula(sql: string): string {
  return substitute(sql, `^'(${FORMULA_START})`, String.raw`\1`);
}

export function guardName(name: string): string {
  return name.replace(new RegExp(`^(?=${FORMULA_START})`), "'");
}

export function unguardName(name: string): string {
  return name.replace(new RegExp(`^'(?=${FORMULA_START})`), "");
}
