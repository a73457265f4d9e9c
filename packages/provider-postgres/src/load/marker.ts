import { createHash } from "node:crypto";
import { type BoundStatement, refusal, type TaskContext } from "@millrace/core";
import type { Session } from "../connection/session.ts";
import { createTable, findTable, type StoredTable, type Target } from "./catalog.ts";
import { judgeEarlierRows, readContents } from "./earlier-rows.ts";
import type { LoadPlan } from "./plan.ts";
import { countRemovals, names, removedFrom } from "./removals.ts";

const MARKER_TABLE = "millrace_loads";
const MARKER_COLUMNS = [
  "load_key char(64) not null",
  "clear_count integer not null",
  "table_name varchar(127) not null",
  "dag_id varchar(1024) not null",
  "run_id varchar(1024) not null",
  "task_id varchar(1024) not null",
  "map_index integer not null",
  "load_number integer not null",
  "row_count bigint not null",
  "loaded_at timestamptz not null",
  "primary key (load_key, clear_count)",
].join(", ");

interface Tally {
  count: number;
  readonly undone: { source: unknown; number: number }[];
  /** The try had made this many removals when its last append to the table ended. */
  removals: number;
  /** These appends stand in the table, and no statement of the try has updated it since. */
  readonly unchanged: Set<AppendMarker>;
}

/** A row of the marker table. A negative number makes it a note of the table's size for that append. */
interface Marker {
  readonly clearCount: number;
  readonly number: number;
  readonly rowCount: number;
  /** The transaction that wrote it, and the rows with it. */
  readonly writer: string | undefined;
}
// By try rather than by hook: two hooks of one task may lead to the same table.
const tallies = new WeakMap<TaskContext, Map<string, Tally>>();

/** An update gives rows another writer, after which only the table's size speaks for an append. */
export async function noteUpdate(session: Session, { text }: BoundStatement): Promise<void> {
  const byTable = tallies.get(session.ctx);
  if (!byTable || !session.dialect.namesWriter || !/\b(update|alter)\b/i.test(text)) return;
  for (const { unchanged } of byTable.values())
    for (const marker of unchanged) await marker.noteUpdate(session, text);
}

/** Records an append beside its rows, so that the same append is recognised in a later try. */
export class AppendMarker {
  readonly #ctx: TaskContext;
  readonly #plan: LoadPlan;
  readonly #source: unknown;
  readonly #tally: Tally;
  readonly #number: number;
  /** Where the append was found or made. */
  #place:
    | { database: string; target: StoredTable; markers: StoredTable; rowCount: number }
    | undefined;

  /** Appends to one table are numbered in the order in which the task asks for them. */
  constructor(ctx: TaskContext, plan: LoadPlan, source: unknown) {
    const byTable = tallies.get(ctx) ?? new Map<string, Tally>();
    const tally = byTable.get(plan.name) ?? {
      count: 0,
      undone: [],
      removals: 0,
      unchanged: new Set(),
    };
    tallies.set(ctx, byTable.set(plan.name, tally));
    const repeated = tally.undone.findIndex((load) => load.source === source);
    const [earlier] = repeated < 0 ? [] : tally.undone.splice(repeated, 1);

    this.#ctx = ctx;
    this.#plan = plan;
    this.#source = source;
    this.#tally = tally;
    this.#number = earlier?.number ?? ++tally.count;
  }

  /** A task that catches the failure and offers the same source again repeats the same load. */
  noteUndone(): void {
    this.#tally.undone.push({ source: this.#source, number: this.#number });
  }

  noteDone(): void {
    this.#tally.removals = countRemovals(this.#ctx);
    if (this.#place) this.#tally.unchanged.add(this);
  }

  async noteUpdate(session: Session, statement: string): Promise<void> {
    if (this.#place?.database !== session.database) return;
    const { target, markers, rowCount } = this.#place;
    if (!names(statement, { schema: target.schema, name: this.#plan.name })) return;
    this.#tally.unchanged.delete(this);
    session.onRollBack(() => this.#tally.unchanged.add(this));
    await this.#insert(session, markers, -this.#number, rowCount, "on conflict do nothing");
  }

  /** An early look without locks, which spares a retry from reading its source. */
  async peek(session: Session, target: StoredTable): Promise<number | undefined> {
    const markers = await findTable(session, { schema: target.schema, name: MARKER_TABLE });
    return markers && (await this.#lookBack(session, markers, target)).loadedBefore;
  }

  /** Keeps other tries of this load waiting until the transaction ends. */
  async claim(
    session: Session,
    target: Target,
  ): Promise<{ loadedBefore: number | undefined; record(rowCount: number): Promise<void> }> {
    const { dialect } = session;
    const name = { schema: target.schema, name: MARKER_TABLE };
    const markers =
      (await findTable(session, name)) ?? (await createTable(session, name, MARKER_COLUMNS));
    const lock =
      dialect.lockName?.(this.#key(this.#number)) ?? dialect.lockTable(markers.sqlName, "append");
    if (lock) await session.run(lock);
    if (target.isNew) {
      // The rows that these markers stood for went when the table was dropped.
      const text = `delete from ${markers.sqlName} where table_name = $1`;
      await session.run({ text, values: [this.#plan.name] });
    }
    const { loadedBefore, stale } = await this.#lookBack(session, markers, target);
    for (const number of stale) {
      const text = `delete from ${markers.sqlName} where load_key in ($1, $2)`;
      await session.run({ text, values: [this.#key(number), this.#key(-number)] });
    }
    return {
      loadedBefore,
      record: async (rowCount) => {
        await this.#insert(session, markers, this.#number, rowCount);
        this.#place = { database: session.database, target, markers, rowCount };
        const contents = dialect.namesWriter ? undefined : await readContents(session, target);
        if (contents) await this.#insert(session, markers, -this.#number, contents.total);
      },
    };
  }

  #identity(number: number): (string | number)[] {
    const { dagId, runId, taskId, mapIndex } = this.#ctx;
    return [this.#plan.name, dagId, runId, taskId, mapIndex, number];
  }

  #key(number: number): string {
    return createHash("sha256")
      .update(JSON.stringify(this.#identity(number)))
      .digest("hex");
  }

  async #insert(
    session: Session,
    markers: StoredTable,
    number: number,
    rowCount: number,
    ending = "",
  ): Promise<void> {
    const at = this.#ctx.now().toISOString();
    await session.run({
      text: `insert into ${markers.sqlName} values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ${ending}`,
      values: [this.#key(number), this.#ctx.clearCount, ...this.#identity(number), rowCount, at],
    });
  }

  async #read(
    session: Session,
    markers: StoredTable,
    where: string,
    values: unknown[],
  ): Promise<Marker[]> {
    const { rows } = await session.run({
      text: `select clear_count, load_number, row_count${session.dialect.namesWriter ? ", xmin" : ""}
        from ${markers.sqlName} where ${where} order by clear_count`,
      values,
    });
    return rows.map(([clearCount, number, rowCount, writer]) => ({
      clearCount: Number(clearCount),
      number: Number(number),
      rowCount: Number(rowCount),
      writer: writer ?? undefined,
    }));
  }

  /** Finds what is left of this append from earlier tries. `stale` numbers the appends whose rows are gone. */
  async #lookBack(
    session: Session,
    markers: StoredTable,
    target: StoredTable,
  ): Promise<{ loadedBefore?: number; stale: number[] }> {
    const { title, allowRerun } = this.#plan;
    const last = (
      await this.#read(session, markers, "load_key = $1", [this.#key(this.#number)])
    ).at(-1);
    const isOfThisRound = last?.clearCount === this.#ctx.clearCount;
    if (!last || (!isOfThisRound && allowRerun)) return { stale: [] };

    const { verdict, stale } = await this.#examine(session, markers, target, last);
    const { rowCount } = last;
    if (verdict === "gone") return { stale };
    if (!isOfThisRound) {
      throw refusal(
        "load/already-appended",
        `This task appended ${rowCount} rows to ${title} before it was cleared, and would now add them again.`,
        'Use the mode "replace-partition" or "upsert", which are safe to repeat, or remove those rows and set `allowRerun: true`.',
      );
    }
    if (verdict === "unknown") {
      throw refusal(
        "load/append-changed",
        `An earlier try appended ${rowCount} rows to ${title}, but rows have since been deleted or changed there, so it is not known which are missing.`,
        'Use the mode "replace-partition" or "upsert", which are safe to repeat. Or remove what is left of those rows, set `allowRerun: true` and clear the task.',
      );
    }
    this.#ctx.log.warn(`An earlier try appended these ${rowCount} rows to ${title}. Adding none.`);
    this.#place = { database: session.database, target, markers, rowCount };
    return { loadedBefore: rowCount, stale: [] };
  }

  async #examine(session: Session, markers: StoredTable, target: StoredTable, last: Marker) {
    const ofTask =
      "table_name = $1 and dag_id = $2 and run_id = $3 and task_id = $4 and map_index = $5";
    const round = (
      await this.#read(session, markers, ofTask, this.#identity(0).slice(0, -1))
    ).filter(({ clearCount }) => clearCount === last.clearCount);
    const sum = (some: Marker[]): number =>
      some.reduce((total, { rowCount }) => total + rowCount, 0);
    const fromHere = round.filter(({ number }) => number >= last.number);
    const noted = round.find(({ number }) => number === -last.number)?.rowCount;
    const table = { schema: target.schema, name: this.#plan.name };
    const removed = removedFrom(session, table, this.#tally.removals);
    const contents = await readContents(session, target, last.writer);
    const verdict = judgeEarlierRows({
      contents,
      written: last.writer
        ? sum(round.filter(({ number, writer }) => number > 0 && writer === last.writer))
        : last.rowCount,
      size: last.writer ? noted : (noted ?? last.rowCount),
      removed,
      sizesOfRedo: [last.rowCount, sum(fromHere)],
    });
    // A delete that took only this append's rows has left those of the task's later ones.
    const isOnlyThis = removed === last.rowCount && contents?.total !== 0;
    return { verdict, stale: (isOnlyThis ? [last] : fromHere).map(({ number }) => number) };
  }
}
