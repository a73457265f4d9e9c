import { type Columns, refusal, type RowSource, type Scalar } from "@millrace/core";
import { commonType, type Declared, parseColumns, withNull } from "../cells/types.ts";
import { show, textOfValue, typeOfValue } from "../cells/values.ts";
import type { Session } from "../engine/session.ts";
import type { Plan } from "../plan/relation.ts";
import { markedAsText, textTable } from "./raw-table.ts";
import { exactCells } from "./source-cells.ts";
import { type StagedRow, stageRows } from "./staging.ts";
import { typeTable } from "./typed-table.ts";

type Row = Readonly<Record<string, unknown>>;
const SOURCE = "fromRows";

export function rowsPlan(source: readonly Row[] | RowSource<Row>, columns?: Columns): Plan {
  const given = columns && parseColumns(columns);
  // A copy, so that the frame stays the same when the caller's list changes.
  const rows = "batches" in source ? source : source.map((row) => ({ ...row }));

  async function* staged(
    session: Session,
    declared: readonly Declared[],
  ): AsyncGenerator<StagedRow> {
    if (session.describing && "batches" in rows) return;
    let count = 0;
    if ("batches" in rows && rows.csv) {
      const offered = parseColumns(await rows.describe());
      const used = offered.filter(({ name }) => declared.some((column) => column.name === name));
      if (used.some(({ type }) => type.kind === "timestamp")) {
        const names = used.map(({ name }) => name);
        const positions = declared.map(({ name }) => names.indexOf(name));
        for await (const cells of exactCells(rows.csv(names, { signal: session.signal }), used)) {
          yield { place: `row ${++count}`, cells: positions.map((at) => cells[at] ?? null) };
        }
        return;
      }
    }
    for await (const batch of "batches" in rows
      ? rows.batches({ signal: session.signal })
      : [rows]) {
      for (const row of batch) {
        const place = `row ${++count}`;
        const cells = declared.map((column) => {
          const text = cellOf(row, column, place);
          // A stream's text is a database's own decimal.
          const isTyped = "batches" in rows || typeof row[column.name] !== "string";
          return text === null || isTyped ? text : markedAsText(text, column.type);
        });
        yield { place, cells };
      }
    }
  }

  return async (session) => {
    const { declared, sql } = await session.once(staged, async () => {
      const declared =
        given ?? ("batches" in rows ? parseColumns(await rows.describe()) : inferColumns(rows));
      return {
        declared,
        sql: await stageRows(session, declared.length, staged(session, declared)),
      };
    });
    // In TypeScript a decimal is a string with a point.
    return typeTable(session, { ...textTable(SOURCE, declared, sql), showsPoint: true }, {});
  };
}

function cellOf(row: Row, { name, type }: Declared, place: string): string | null {
  const value = Object.hasOwn(row, name) ? row[name] : undefined;
  if (value == null) return null;
  const kind = typeOfValue(value)?.kind;
  // A whole number past the safe range has already lost digits.
  const isRounded = kind === "float" && type.kind !== "float" && Number.isInteger(value);
  if (!kind || isRounded) throw badValue(name, value, place);
  return textOfValue(value as Scalar);
}

function badValue(name: string, value: unknown, place: string): Error {
  return refusal(
    "transform/bad-cell",
    `${SOURCE}, ${place}, column "${name}": the column cannot hold ${show(value)}.`,
    "A cell is text, a finite number, a bigint, a boolean, a valid Date or null. Use a bigint for a whole number past 2^53, and flattenJson for nested data.",
  );
}

function inferColumns(rows: readonly Row[]): Declared[] {
  const names = new Set<string>();
  for (const row of rows) for (const name of Object.keys(row)) names.add(name);
  if (names.size === 0) throw cannotInfer("There are no rows to take the columns from.");

  return [...names].map((name) => {
    let type: Declared["type"] | undefined;
    let nullable = false;
    for (const [index, row] of rows.entries()) {
      const value = Object.hasOwn(row, name) ? row[name] : undefined;
      nullable ||= value == null;
      if (value == null) continue;
      const own = typeOfValue(value);
      if (!own) throw badValue(name, value, `row ${index + 1}`);
      if (own.kind === type?.kind) continue;
      const before = type;
      type = before ? commonType(before, own) : own;
      if (!type) {
        throw cannotInfer(
          `Row ${index + 1} has ${show(value)} in "${name}", where earlier rows have ${before?.kind}.`,
        );
      }
    }
    if (!type) throw cannotInfer(`Every row has null in "${name}", so its type is unknown.`);
    return { name, type: withNull(type, nullable) };
  });
}

function cannotInfer(message: string): Error {
  return refusal(
    "transform/unknown-row-types",
    message,
    'Declare the columns: fromRows(rows, { name: "text", age: "int?" }).',
  );
}
