import { createHash } from "node:crypto";
import { refusal, type TaskContext } from "@millrace/core";
import type { Session } from "../connection/session.ts";
import { createTable, findTable, type StoredTable, type Target } from "./catalog.ts";
import type { LoadPlan } from "./plan.ts";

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
}
// By try rather than by hook: two hooks of one task may lead to the same table.
const tallies = new WeakMap<TaskContext, Map<string, Tally>>();

/** Records an append beside its rows, so that the same append is recognised in a later try. */
export class AppendMarker {
  readonly #ctx: TaskContext;
  readonly #plan: LoadPlan;
  readonly #source: unknown;
  readonly #tally: Tally;
  readonly #number: number;
  readonly #key: string;

  /** Appends to one table are numbered in the order in which the task asks for them. */
  constructor(ctx: TaskContext, plan: LoadPlan, source: unknown) {
    const byTable = tallies.get(ctx) ?? new Map<string, Tally>();
    const tally = byTable.get(plan.name) ?? { count: 0, undone: [] };
    tallies.set(ctx, byTable.set(plan.name, tally));
    const repeated = tally.undone.findIndex((load) => load.source === source);
    const [earlier] = repeated < 0 ? [] : tally.undone.splice(repeated, 1);

    this.#ctx = ctx;
    this.#plan = plan;
    this.#source = source;
    this.#tally = tally;
    this.#number = earlier?.number ?? ++tally.count;
    this.#key = createHash("sha256").update(JSON.stringify(this.#identity())).digest("hex");
  }

  /** A task that catches the failure and offers the same source again repeats the same load. */
  noteUndone(): void {
    this.#tally.undone.push({ source: this.#source, number: this.#number });
  }

  /** An early look without locks, which spares a retry from reading its source. */
  async peek(session: Session, target: StoredTable): Promise<number | undefined> {
    const markers = await findTable(session, { schema: target.schema, name: MARKER_TABLE });
    return markers && this.#rowsLoadedBefore(session, markers);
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
    const lock = dialect.lockName?.(this.#key) ?? dialect.lockTable(markers.sqlName, "append");
    if (lock) await session.run(lock);
    if (target.isNew) {
      // The rows that these markers stood for went when the table was dropped.
      const text = `delete from ${markers.sqlName} where table_name = $1`;
      await session.run({ text, values: [this.#plan.name] });
    }
    return {
      loadedBefore: await this.#rowsLoadedBefore(session, markers),
      record: async (rowCount) => {
        const { clearCount } = this.#ctx;
        const at = this.#ctx.now().toISOString();
        await session.run({
          text: `insert into ${markers.sqlName} values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
          values: [this.#key, clearCount, ...this.#identity(), rowCount, at],
        });
      },
    };
  }

  #identity(): (string | number)[] {
    const { dagId, runId, taskId, mapIndex } = this.#ctx;
    return [this.#plan.name, dagId, runId, taskId, mapIndex, this.#number];
  }

  async #rowsLoadedBefore(session: Session, markers: StoredTable): Promise<number | undefined> {
    const { title, allowRerun } = this.#plan;
    const { rows } = await session.run({
      text: `select clear_count, row_count from ${markers.sqlName} where load_key = $1`,
      values: [this.#key],
    });
    const ofThisRound = rows.find(([clearCount]) => Number(clearCount) === this.#ctx.clearCount);
    if (ofThisRound) {
      const rowCount = Number(ofThisRound[1]);
      this.#ctx.log.warn(
        `An earlier try appended these ${rowCount} rows to ${title}. Adding none.`,
      );
      return rowCount;
    }
    if (rows.length === 0 || allowRerun) return undefined;
    throw refusal(
      "load/already-appended",
      `This task appended ${rows[0]?.[1]} rows to ${title} before it was cleared, and would now add them again.`,
      'Use the mode "replace-partition" or "upsert", which are safe to repeat, or remove those rows and set `allowRerun: true`.',
    );
  }
}
