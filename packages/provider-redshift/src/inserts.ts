import type { kit } from "@millrace/provider-postgres";
import { REDSHIFT } from "./dialect.ts";

/** Well below Redshift's 16 MB, which leaves room for the statement's own text. */
const MAX_INSERT_BYTES = 8_000_000;

function insertOf(table: string, rows: readonly kit.TextRow[]): kit.Statement {
  const values: (string | null)[] = [];
  const tuples = rows.map((row) => `(${row.map((text) => `$${values.push(text)}`).join(",")})`);
  return { text: `insert into ${table} values ${tuples.join(",")}`, values };
}

/** Sends the rows as bound values, in as few statements as Redshift's limits allow. */
export async function insertRows(
  session: kit.Session,
  table: string,
  batches: AsyncIterable<readonly kit.TextRow[]>,
): Promise<number> {
  let pending: kit.TextRow[] = [];
  let [pendingBytes, rowCount] = [0, 0];
  for await (const rows of batches) {
    for (const row of rows) {
      const bytes = row.reduce((sum, text) => sum + Buffer.byteLength(text ?? ""), 0);
      const isFull =
        (pending.length + 1) * row.length > REDSHIFT.sql.maxValues ||
        pendingBytes + bytes > MAX_INSERT_BYTES;
      if (isFull && pending.length > 0) {
        await session.run(insertOf(table, pending));
        [pending, pendingBytes] = [[], 0];
      }
      pending.push(row);
      pendingBytes += bytes;
      rowCount++;
    }
  }
  if (pending.length > 0) await session.run(insertOf(table, pending));
  return rowCount;
}
