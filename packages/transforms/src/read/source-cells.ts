import type { RowSource } from "@millrace/core";
import type { Declared } from "../cells/types.ts";
import type { TextRow } from "../plan/relation.ts";
import { splitRows } from "./csv-rows.ts";

/** A source's rows by way of its CSV, in which a time keeps the microseconds that a Date would lose. */
export async function* exactCells(
  csv: ReturnType<NonNullable<RowSource<unknown>["csv"]>>,
  columns: readonly Declared[],
): AsyncGenerator<TextRow> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let [text, enough] = ["", 0];
  function* take(isWhole: boolean): Generator<TextRow> {
    const rows = splitRows(text, ",", 1, isWhole);
    let next = rows.next();
    for (; !next.done; next = rows.next()) {
      const { cells } = next.value;
      yield columns.map((column, index) => respelt(cells[index] ?? null, column));
    }
    text = next.value;
  }
  for await (const bytes of csv) {
    text += decoder.decode(bytes, { stream: true });
    if (text.length < enough) continue;
    yield* take(false);
    enough = text.length * 2;
  }
  yield* take(true);
}

const UTC_TIME = /^(.{10})[ T](.{8})(?:\.(\d+))?(?:Z|\+00(?::?00)?)$/;

/** Spelt as the same value is when it comes as an object. */
function respelt(text: string | null, { type }: Declared): string | null {
  if (text === null) return null;
  if (type.kind === "boolean") return String(/^t/i.test(text));
  if (type.kind === "float") return String(Number(text));
  const [, day, time, fraction = ""] = (type.kind === "timestamp" && UTC_TIME.exec(text)) || [];
  return day ? `${day}T${time}.${fraction.padEnd(3, "0")}` : text;
}
