import { MillraceError } from "@millrace/core";
import { convert, fromText, outOfRange, STANDARD_NUMBER, toText } from "../cells/convert.ts";
import { parseWithFormat } from "../cells/date-formats.ts";
import {
  FRACTION_OR_THOUSANDS,
  respellBoolean,
  respellDate,
  respellNumber,
} from "../cells/spellings.ts";
import { type CellType, NUMBERS, plain, TEXTS, TIMES, type Typed, WHOLES } from "../cells/types.ts";
import { show } from "../cells/values.ts";
import { fromLocal } from "../cells/zones.ts";
import type { Session } from "../engine/session.ts";
import { matches, quote, trimmed } from "../engine/sql.ts";
import { asWritten, type CellOptions, type RawColumn, type RawTable } from "./raw-table.ts";

/** How one column's cells become values. */
interface CellReader {
  /** Null where the cell is empty or does not fit. */
  readonly value: string;
  /** True where the cell is rightly read as null. */
  readonly empty: string;
}

type Cell = RawColumn & Typed;

/** A column's cells can be read in two ways. */
export class AmbiguousColumn extends MillraceError {
  /** The message without the file and the column. */
  readonly reason: string;

  constructor(details: Record<"code" | "place" | "reason" | "remedy", string>) {
    const { code, place, reason, remedy } = details;
    super({ code, message: `${place}: ${reason}`, remedy, retryable: false });
    this.reason = reason;
  }
}

export async function cellReader(
  session: Session,
  table: RawTable,
  cell: Cell,
  options: CellOptions,
): Promise<CellReader> {
  const type = cell.declared;
  const isText = TEXTS.includes(cell.type.kind);
  if (!type && isText) return { value: cell.sql, empty: `${cell.sql} is null` };
  const words = type ? (options.nulls ?? []).map((word) => word.trim()) : [];
  if (isText && type && !TEXTS.includes(type.kind)) words.push("");
  // Parquet's NaN is written "nan".
  if (!isText && words.includes("NaN")) words.push("nan");
  const isWord = `${trimmed(toText(cell))} in (${words.map(quote).join(", ")})`;
  const empty = words.length > 0 ? `(${cell.sql} is null or ${isWord})` : `${cell.sql} is null`;
  const format = Object.hasOwn(options.formats ?? {}, cell.name) && options.formats?.[cell.name];
  let value: string;
  if (type && format) value = formatted(toText(cell), type, format, options);
  else if (type && isText) value = await textReader(session, table, cell, type, options);
  else value = nativeReader(cell, type ?? cell.type, options);
  return {
    value: type && options.nulls?.length ? `case when not ${empty} then ${value} end` : value,
    empty,
  };
}

/** Whether the whole column is looked at, to settle its decimal mark or its order of day and month. */
export function needsPass(
  session: Session,
  table: RawTable,
  { declared, type }: RawColumn,
  options: CellOptions,
): boolean {
  if (!declared || !TEXTS.includes(type.kind)) return false;
  if (TIMES.includes(declared.kind)) return session.careful && !options.dateOrder;
  if (!NUMBERS.includes(declared.kind) || options.decimal) return false;
  return session.careful || (table.point === "open" && !WHOLES.includes(declared.kind));
}

function nativeReader(cell: Cell, type: CellType, options: CellOptions): string {
  const beyond = outOfRange(cell);
  const converted = convert(cell, type);
  const value =
    cell.type.kind === "date" && type.kind === "timestamp"
      ? fromLocal(converted, options)
      : converted;
  return beyond ? `case when not (${beyond}) then ${value} end` : value;
}

function formatted(sql: string, type: CellType, format: string, options: CellOptions): string {
  const time = parseWithFormat(sql, format, type.kind === "date" ? {} : options);
  return convert({ sql: time, type: plain("timestamp") }, type);
}

async function textReader(
  session: Session,
  table: RawTable,
  cell: Cell,
  type: CellType,
  options: CellOptions,
): Promise<string> {
  const { sql } = cell;
  const standard = fromText(sql, type, options);
  const orRespelt = (respelt: string): string =>
    `coalesce(${standard}, ${fromText(respelt, type, options)})`;

  if (TIMES.includes(type.kind)) {
    if (options.dateOrder) return orRespelt(respellDate(sql, options.dateOrder, type.kind));
    if (!session.careful) return standard;
    const order = await settle(session, table, cell, {
      option: "dateOrder",
      rivals: ["month-first", "day-first"],
      respell: (rival) => respellDate(sql, rival),
      doubtful: `regexp_matches(${sql}, '^\\s*\\d\\d?\\D')`,
    });
    return orRespelt(respellDate(sql, order, type.kind));
  }

  if (NUMBERS.includes(type.kind)) {
    const isWhole = WHOLES.includes(type.kind);
    if (!options.decimal && !needsPass(session, table, cell, options)) {
      if (isWhole || table.point === "certain" || table.showsPoint) return standard;
      // A cell like "1.234" then fails the quick run, and the careful one looks at the whole column.
      return `case when ${sql} like '%.___' and ${matches(sql, FRACTION_OR_THOUSANDS)} then null else ${standard} end`;
    }
    const own = table.point === "certain" ? matches(sql, STANDARD_NUMBER) : "false";
    const hasPoint =
      table.showsPoint ?? `exists (from (${table.sql}) t where ${own} and contains(${sql}, '.'))`;
    const withPoint = respellNumber(sql, ".", type.kind);
    // Read as a fraction that does not fit, the cell is refused anyway.
    const mayMislead = `not ${hasPoint} and ${fromText(withPoint, type)} is not null`;
    const mark =
      options.decimal ??
      (await settle(session, table, cell, {
        option: "decimal",
        rivals: [".", ","],
        respell: (rival) => respellNumber(sql, rival),
        doubtful: `regexp_matches(${sql}, '[.,．，]') and not ${own}`,
        needsProof:
          table.point === "open" || isWhole
            ? "true"
            : `regexp_matches(${sql}, '[,，]') or (${mayMislead})`,
      }));
    if (mark === ".") return orRespelt(withPoint);
    const withComma = respellNumber(sql, ",", type.kind);
    return fromText(`case when ${own} then ${withPoint} else ${withComma} end`, type);
  }

  return type.kind === "boolean" ? orRespelt(respellBoolean(sql)) : standard;
}

interface Rivalry<Rival> {
  readonly option: "decimal" | "dateOrder";
  readonly rivals: readonly [Rival, Rival];
  respell(rival: Rival): string;
  /** The cells on which the rivals can differ at all. */
  readonly doubtful: string;
  /** The cells for which the first rival cannot be presumed. */
  readonly needsProof?: string;
}

/** The one convention under which the whole column can be read. */
async function settle<Rival extends string>(
  session: Session,
  table: RawTable,
  cell: Cell,
  rivalry: Rivalry<Rival>,
): Promise<Rival> {
  const { option, rivals, doubtful, needsProof = "true" } = rivalry;
  const [first, second] = rivals;
  const doubts = `select distinct ${cell.sql} from (${table.sql}) t where problem is null and ${doubtful}`;
  const [witnesses] = await session.rows(`
    select min(cell) filter (b is null and a is not null),
      min(cell) filter (a is null and b is not null), min(cell) filter (a <> b and unproven)
    from (
      select ${asWritten(table, cell)} as cell, ${rivalry.respell(first)} as a, ${rivalry.respell(second)} as b,
        ${needsProof} as unproven
      from (${doubts}) t)`);
  const [onlyFirst, onlySecond, either] = (witnesses ?? []) as (string | null)[];
  if (onlyFirst ? !onlySecond : onlySecond) return onlyFirst ? first : second;
  if (!onlyFirst && !either) return first;

  const at = async (value: string): Promise<string> =>
    `${show(value)} (${await findPlace(session, table, asWritten(table, cell), value)})`;
  const subject = option === "decimal" ? "the decimal mark" : "the order of day and month";
  const formats = option === "dateOrder" ? ", or a format for this column in formats" : "";
  throw new AmbiguousColumn({
    code: option === "decimal" ? "transform/ambiguous-number" : "transform/ambiguous-date",
    place: `${table.path}, column "${cell.name}"`,
    reason:
      onlyFirst && onlySecond
        ? `${await at(onlyFirst)} and ${await at(onlySecond)} disagree on ${subject}.`
        : `${await at(either ?? "")} can be read in two ways, and no other value shows ${subject}.`,
    remedy: `Pass ${option}: "${first}" or ${option}: "${second}"${formats}.`,
  });
}

export async function findPlace(
  session: Session,
  table: RawTable,
  cell: string,
  value: string,
): Promise<string | undefined> {
  const [row] = await session.rows(
    `select place from (${await table.withPlaces()}) t where ${cell} = ${quote(value)} limit 1`,
  );
  return row?.[0]?.toString();
}
