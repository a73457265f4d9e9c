import { refusal } from "@millrace/core";
import type { Session } from "../connection/session.ts";
import type { StoredTable } from "./catalog.ts";
import { copyIn } from "./copy-in.ts";
import { csvChunks } from "./csv-chunks.ts";
import type { LoadJob } from "./load.ts";
import { columnList, type LoadPlan } from "./plan.ts";
import type { CsvChunk } from "./scan-csv.ts";
import type { Source } from "./source.ts";
import { stagingName, upsertFrom } from "./upsert.ts";

const SHARED_COPY_BYTES = 8 * 1024 * 1024;

/** Postgres's way to load: COPY straight into the table, or for an upsert into a temporary one. */
export async function copyLoad(job: LoadJob, source: Source, signal: AbortSignal): Promise<number> {
  const { session, plan, existing } = job;
  if (existing && plan.mode.startsWith("replace")) await refuseCascade(session, existing, plan);
  const copy = session.inTransaction ? copyInParts : copyAtOnce;
  const rest = csvChunks(source, plan, signal);
  try {
    // The source starts before anything is locked or deleted: it may be slow, or read this table.
    const first = await rest.next();
    const chunks = (async function* () {
      if (first.done) return;
      yield first.value;
      yield* rest;
    })();

    async function write(target: string): Promise<number> {
      if (plan.mode !== "upsert") return copy(session, target, plan, chunks);
      const staging = stagingName();
      await session.run(
        `create temporary table ${staging} on commit drop as select ${columnList(plan.columns)} from ${target} with no data`,
      );
      const rowCount = await copy(session, staging, plan, chunks);
      await session.run(`analyze ${staging} (${columnList(plan.key)})`);
      await upsertFrom(session, staging, target, plan);
      return rowCount;
    }
    return await job.apply(write);
  } finally {
    await rest.return(undefined);
  }
}

const copyAtOnce: typeof copyInParts = (session, table, plan, chunks) =>
  copyIn(session, table, plan, chunks, 0);

/** Inside a user's transaction the source may need this same connection, so no COPY waits for it. */
async function copyInParts(
  session: Session,
  table: string,
  plan: LoadPlan,
  chunks: AsyncIterable<CsvChunk>,
): Promise<number> {
  let part: CsvChunk[] = [];
  let [size, rowCount] = [0, 0];
  for await (const chunk of chunks) {
    part.push(chunk);
    size += chunk.bytes.length;
    if (size < SHARED_COPY_BYTES) continue;
    rowCount += await copyIn(session, table, plan, part, rowCount);
    [part, size] = [[], 0];
  }
  return rowCount + (await copyIn(session, table, plan, part, rowCount));
}

async function refuseCascade(session: Session, table: StoredTable, plan: LoadPlan): Promise<void> {
  // A key from the table to itself does no harm when all of its rows go anyway.
  const exceptItself = plan.mode === "replace" ? "and conrelid <> confrelid" : "";
  const { rows } = await session.run({
    text: `select conrelid::regclass, conname from pg_catalog.pg_constraint
      where confrelid = $1::regclass and confdeltype in ('c', 'n', 'd') ${exceptItself}`,
    values: [table.sqlName],
  });
  const [dependent, constraint] = rows[0] ?? [];
  if (!dependent) return;
  throw refusal(
    "load/would-cascade",
    `Replacing rows of ${plan.title} would also delete or change rows of ${dependent}, through its foreign key "${constraint}".`,
    'Use the mode "upsert", or make the key ON DELETE NO ACTION DEFERRABLE INITIALLY DEFERRED.',
  );
}
