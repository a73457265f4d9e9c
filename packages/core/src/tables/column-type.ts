import { inspect } from "node:util";
import { refusal } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import type { ColumnType } from "./columns.ts";

const PLAIN_KINDS = ["text", "int", "bigint", "float", "boolean", "date", "timestamp"] as const;
const MAX_PRECISION = 38;

export type ParsedColumnType = { readonly nullable: boolean } & (
  | { readonly kind: (typeof PLAIN_KINDS)[number] }
  | { readonly kind: "varchar"; readonly length: number }
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number }
);

/** Takes `"decimal(10,2)?"` apart. `column` names the column in the error. */
export function parseColumnType(type: ColumnType, column: string): ParsedColumnType {
  const text = typeof type === "string" ? type : "";
  const nullable = text.endsWith("?");
  const base = nullable ? text.slice(0, -1) : text;

  const kind = PLAIN_KINDS.find((plain) => plain === base);
  if (kind) return { kind, nullable };

  const varchar = /^varchar\(([1-9]\d{0,7})\)$/.exec(base);
  if (varchar) return { kind: "varchar", length: Number(varchar[1]), nullable };

  const decimal = /^decimal\(([1-9]\d?), ?(\d\d?)\)$/.exec(base);
  const [precision, scale] = [Number(decimal?.[1]), Number(decimal?.[2])];
  if (precision <= MAX_PRECISION && scale <= precision) {
    return { kind: "decimal", precision, scale, nullable };
  }

  throw refusal(
    "table/unknown-type",
    `Column "${column}" has the unknown type ${inspect(type)}.${didYouMean(base, PLAIN_KINDS)}`,
    `Use ${PLAIN_KINDS.join(", ")}, varchar(n) or decimal(p,s) with s ≤ p ≤ ${MAX_PRECISION}. A trailing "?" allows null.`,
  );
}
