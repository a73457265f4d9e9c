import { MillraceError, refusal } from "@millrace/core";
import type { AttemptQueries } from "@millrace/core/engine";
import * as v from "valibot";
import { briefError } from "../brief-error.ts";
import { parseWith } from "../child/fields.ts";
import { protocolLimits } from "../child/protocol.ts";
import { triggerQuery } from "../child/trigger-messages.ts";
import type { LogLine } from "../store/queries/logs.ts";
import type { Version } from "../store/queries/versions.ts";
import { answerQuery } from "./answer-query.ts";
import type { Attempt } from "./attempt.ts";
import type { ChildPool } from "./child-pool.ts";
import type { Child } from "./child-process.ts";
import { bindingOf, type ExecutionTools, observed } from "./supervise-attempt.ts";
import { TryLog } from "./try-log.ts";

/** The code that watches for what one try waits for. */
export interface Trigger {
  /** The id of the wait. */
  readonly id: number;
  /** The attempt that ended in the wait. */
  readonly attempt: Attempt;
  readonly data: string | null;
  queriesFor(this: void, version: Version, log: TryLog): AttemptQueries;
  onLog(this: void, line: LogLine): void;
  /** The value is encoded. */
  onFired(this: void, value: string): Promise<void>;
}

/** One child, which runs all the triggers of one version of a DAG file side by side. */
export class Triggerer {
  /** Resolves, with the reason, once the child has ended. */
  readonly ended: Promise<Error>;
  readonly #tools: ExecutionTools;
  readonly #version: Version;
  readonly #controller = new AbortController();
  readonly #wanted = new Map<number, Trigger>();
  /** The child has been told to start these. */
  readonly #started = new Map<number, { log: TryLog; queries: AttemptQueries }>();
  #onChange = (): void => {};

  constructor(tools: ExecutionTools, pool: ChildPool<Child>, version: Version) {
    this.#tools = tools;
    this.#version = version;
    this.ended = pool
      .use({ runtime: bindingOf(version).runtime }, (child) => this.#run(child))
      .then(
        () => new Error("The process ended by itself."),
        (error: unknown) =>
          MillraceError.is(error) ? error : new Error(briefError(error).message),
      )
      .finally(() => this.#onChange());
  }

  /** The child starts those that are new, and stops all others. */
  set(triggers: readonly Trigger[]): void {
    this.#wanted.clear();
    for (const trigger of triggers) this.#wanted.set(trigger.id, trigger);
    this.#onChange();
  }

  stop(): Promise<unknown> {
    this.#controller.abort(refusal("task/stopped", "No trigger is left for it to run.", "None."));
    return this.ended;
  }

  async #run(child: Child): Promise<void> {
    const { store } = this.#tools;
    const bundle = await store.readThroughStalls(() =>
      this.#tools.linkedBundle(this.#version.bundleHash),
    );
    await child.call("triggers", bundle, {
      result: v.unknown(),
      signal: this.#controller.signal,
      answer: (name, args) => this.#answer(child, name, args),
    });
  }

  async #answer(child: Child, name: string, args: unknown): Promise<unknown> {
    const { vault } = this.#tools;
    // The file's top level reads these as it loads.
    if (name === "variable" || name === "connection") {
      const settings = {
        variable: vault.variable.bind(vault),
        connection: vault.connection.bind(vault),
      };
      const log = new TryLog(await vault.secrets(), child.secrets);
      return answerQuery(observed(settings as AttemptQueries, vault, log), name, args);
    }
    const query = parseWith(triggerQuery, { name, args }, (problem) =>
      refusal(
        "task/invalid-query",
        `The request for "${name}" is not valid. ${problem}.`,
        "Make it from a task.",
      ),
    );
    if (query.name === "nextTriggers") return this.#nextChanges(child);
    if (query.name === "mask") {
      child.secrets.add(query.args.secret);
      // A new child starts with none, and its triggers start over.
      if (child.secrets.count > protocolLimits.masks) void child.kill();
      return null;
    }

    const { id } = query.args;
    const started = this.#started.get(id);
    if (!started) throw refusal("task/stopped", "The task waits no longer.", "None.");
    if (query.name === "askAs")
      return answerQuery(started.queries, query.args.name, query.args.args);
    if (query.name === "fire") await this.#wanted.get(id)?.onFired(query.args.value);
    else {
      started.log.write("message", query.args.level, query.args.text);
      started.log.end("message");
    }
    return null;
  }

  /** Waits until there is something to start or to stop. */
  async #nextChanges(child: Child): Promise<{ start: object[]; stop: number[] }> {
    const { store, vault } = this.#tools;
    const isNew = ({ id }: Trigger): boolean => !this.#started.has(id);
    const unwanted = (): number[] =>
      [...this.#started.keys()].filter((id) => !this.#wanted.has(id));
    if (![...this.#wanted.values()].some(isNew) && unwanted().length === 0)
      await new Promise<void>((resolve) => (this.#onChange = resolve));

    const stop = unwanted();
    for (const id of stop) this.#started.delete(id);
    const start = [];
    for (const trigger of [...this.#wanted.values()].filter(isNew).slice(0, STARTS_AT_ONCE)) {
      const { id, attempt, data, onLog } = trigger;
      const log = await store.readThroughStalls(
        async () =>
          new TryLog(await vault.secrets(), child.secrets, {
            line: onLog,
            burst() {},
            storedBytes: await this.#tools.logBytes(attempt.key),
          }),
      );
      // One file may declare several DAGs, each with a version of its own.
      const version = await store.readThroughStalls(() => store.version(attempt.version));
      const queries = observed(trigger.queriesFor(version, log), vault, log);
      this.#started.set(id, { log, queries });
      start.push({ id, data, request: attempt.request });
    }
    return { start, stop };
  }
}

const STARTS_AT_ONCE = 50;
