import { MillraceError, parseColumnType, type ColumnType } from "@millrace/core";
import { type CellType, type Declared, plain, sqlType, type Typed } from "../cells/types.ts";
import { fromInstant } from "../cells/zones.ts";
import type { Session } from "../engine/session.ts";
import { exactPath } from "../engine/sql.ts";
import { unreadable } from "../files/file-errors.ts";
import { openInput } from "../files/input.ts";
import { missingColumns } from "./header.ts";
import { matchColumns, missingFrom, type RawTable, withRowNumbers } from "./raw-table.ts";

export function scanParquet(path: string): string {
  return `read_parquet(${exactPath(path)}, hive_partitioning = false)`;
}

export async function parquetTable(
  session: Session,
  file: string,
  declared: readonly Declared[],
  { timezone }: { timezone?: string | undefined } = {},
): Promise<RawTable> {
  const { path } = await openInput(session, file);
  const described = await session
    .rows(`describe from ${scanParquet(path)}`)
    .catch((error: unknown) => {
      throw MillraceError.is(error) && !session.signal?.aborted ? unreadable(path, error) : error;
    });
  const names = described.map(([name]) => String(name));
  if (missingFrom(names, declared).length > 0) throw missingColumns(path, names, declared);

  const found = names.map((name) => ({ name, type: plain("text", true) }));
  const matched = matchColumns(path, found, declared);
  const values = described.map(([, type], index) =>
    nativeValue(`#${index + 1}`, String(type), matched[index]?.declared, timezone),
  );
  const cells = values.map(({ sql }, index) => `${sql} as c${index}`);
  const sql = `select ${cells.join(", ")}, null::varchar as problem from ${scanParquet(path)}`;
  return {
    path,
    columns: matched.map((column, index) => ({ ...column, type: values[index]!.type })),
    point: "certain",
    sql,
    withPlaces: withRowNumbers(sql, "row"),
  };
}

/** A Parquet column says what it is, so it keeps its type where there is one to hold it. */
function nativeValue(
  sql: string,
  type: string,
  declared: CellType | undefined,
  timezone: string | undefined,
): Typed {
  const as = (to: CellType): Typed => ({ sql: `cast(${sql} as ${sqlType(to)})`, type: to });
  if (/[\])]$/.test(type) && !/^DECIMAL\(\d+,\d+\)$/.test(type)) {
    return { sql: `to_json(${sql})::varchar`, type: plain("text", true) };
  }
  if (/^U?(TINYINT|SMALLINT|INTEGER)$/.test(type)) return as(plain("int", true));
  if (type === "BIGINT") return as(plain("bigint", true));
  if (type === "DOUBLE") return as(plain("float", true));
  // By way of text, so that a 32-bit 0.1 does not become 0.10000000149.
  if (type === "FLOAT") return { sql: `${sql}::varchar::double`, type: plain("float", true) };
  if (type === "BOOLEAN") return as(plain("boolean", true));
  if (type === "DATE") return as(plain("date", true));
  if (type.startsWith("DECIMAL"))
    return as(parseColumnType(`${type.toLowerCase()}?` as ColumnType, sql));
  if (/^TIMESTAMP.* WITH TIME ZONE$|^TIMESTAMPTZ/.test(type)) {
    return { sql: fromInstant(`${sql}::timestamptz`), type: plain("timestamp", true) };
  }
  // As text, a time without a zone is read like any other in the zone that was asked for.
  const isLocal = timezone !== undefined && declared?.kind === "timestamp";
  return as(plain(type.startsWith("TIMESTAMP") && !isLocal ? "timestamp" : "text", true));
}
