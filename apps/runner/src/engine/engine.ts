import { setTimeout as sleep } from "node:timers/promises";
import { toErrorRecord } from "@millrace/core/engine";
import type { Runtime } from "../runtime.ts";
import { BEAT_EVERY_MS } from "../scheduling/liveness.ts";
import type { Job } from "../services/job.ts";
import { reconcileLeases } from "../services/reap.ts";
import { type Room, takeStep } from "../services/step.ts";
import type { LogLine } from "../store/logs.ts";
import type { WriteOptions } from "../store/store.ts";
import { Membership, type Role } from "./membership.ts";
import { RunningJobs, stoppedBecause } from "./running-jobs.ts";
import { createTroubleReporter, type Notify } from "./trouble.ts";

export interface EngineOptions {
  readonly role: Role;
  readonly notify: Notify;
  /** Each line of each job, masked, as it comes. */
  onLog?(this: void, job: Job, line: LogLine): void;
  /** After a step that leaves this process with no job. */
  onIdle?(this: void): void;
}

/** What the next turn must do. Every turn takes a step. */
type Want = "step" | "beat" | "leases" | "logs";

const LOG_FLUSH_MS = 200;
const RETRY_MS = 500;
const PEER_DYING_MS = 100;
const NO_ROOM: Room = { tasks: 0, moreTasks: 0, callbacks: 0 };

/**
 * Drives `takeStep`, one step at a time: when a job ends, a hint comes or a timer falls due. The
 * heartbeat doubles as the slow sweep.
 */
export class Engine {
  readonly #runtime: Runtime;
  readonly #options: EngineOptions;
  readonly #membership: Membership;
  readonly #jobs: RunningJobs;
  readonly #trouble: ReturnType<typeof createTroubleReporter>;
  readonly #wanted = new Set<Want>();
  readonly #timers = new Map<Want, NodeJS.Timeout>();
  #state: "working" | "draining" | "stopping" | "closed" = "working";
  #turning: Promise<void> | undefined;
  #unsubscribe = (): void => {};
  #onDrained = (): void => {};

  private constructor(runtime: Runtime, options: EngineOptions) {
    this.#runtime = runtime;
    this.#options = options;
    this.#trouble = createTroubleReporter(options.notify);
    this.#membership = new Membership(runtime, options.role);
    this.#jobs = new RunningJobs(runtime, this.#membership, {
      onLog: (job, line) => {
        options.onLog?.(job, line);
        if (!this.#timers.has("logs")) this.#wantIn("logs", LOG_FLUSH_MS);
      },
      onEnded: () => this.#want("step"),
    });
  }

  static async start(runtime: Runtime, options: EngineOptions): Promise<Engine> {
    const engine = new Engine(runtime, options);
    const tasks = runtime.pool("tasks");
    tasks.onGrown = (error) => {
      if (error)
        options.notify(
          "error",
          `A task process could not be started. ${toErrorRecord(error).message}`,
        );
      engine.#wantIn("step", error ? 3 * RETRY_MS : 0);
    };
    if (tasks.idle === 0) tasks.grow(1);
    await engine.#beat();
    engine.#unsubscribe = runtime.store.subscribe("work", () => engine.#want("leases"));
    engine.#want("step");
    return engine;
  }

  get id(): string {
    return this.#membership.id;
  }

  get runningCount(): number {
    return this.#jobs.size;
  }

  /** Takes no more tasks, and leaves once those that run have ended and their callbacks are done. */
  async drain(): Promise<void> {
    if (this.#state === "working") this.#state = "draining";
    await new Promise<void>((resolve) => {
      this.#onDrained = resolve;
      this.#want("step");
    });
    this.#state = "closed";
    this.#unsubscribe();
    await this.#turning;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    // Where this fails, the next process to start settles what is left.
    await this.#membership.leave().catch(this.#trouble.report);
  }

  /** Cuts a drain short by stopping the tasks, whose tries then count as failed. */
  stopTasks(): void {
    this.#state = "stopping";
    this.#jobs.stopAll(stoppedBecause("Millrace was told to stop"));
    this.#want("step");
  }

  #want(what: Want): void {
    if (this.#state === "closed") return;
    this.#wanted.add(what);
    this.#turning ??= this.#turn();
  }

  #wantIn(what: Want, ms: number): void {
    clearTimeout(this.#timers.get(what));
    this.#timers.delete(what);
    if (ms === 0) return this.#want(what);
    if (ms > BEAT_EVERY_MS || this.#state === "closed") return;
    const fire = (): void => {
      this.#timers.delete(what);
      this.#want(what);
    };
    this.#timers.set(what, setTimeout(fire, ms));
  }

  async #turn(): Promise<void> {
    while (this.#wanted.size > 0) {
      // Lets jobs that end together share a step, and keeps a run of steps from starving I/O.
      await new Promise(setImmediate);
      const wanted = new Set(this.#wanted);
      this.#wanted.clear();
      if (this.#state === "closed") break;
      try {
        if (wanted.has("beat") || !this.#membership.isFresh) await this.#beat({ patienceMs: 0 });
        await this.#step({
          checksLeases: wanted.has("leases") || wanted.has("beat"),
          withLogs: wanted.has("logs") || wanted.has("beat"),
        });
        this.#trouble.clear();
      } catch (error) {
        this.#trouble.report(error);
        if (this.#state === "stopping" && !this.#jobs.isAnyRunning) this.#onDrained();
        await sleep(RETRY_MS);
        this.#wanted.add("beat");
      }
    }
    this.#turning = undefined;
  }

  async #beat(options?: WriteOptions): Promise<void> {
    const { isPeerDying } = await this.#membership.beat(options);
    this.#wantIn("beat", isPeerDying ? PEER_DYING_MS : BEAT_EVERY_MS);
  }

  async #step({
    checksLeases,
    withLogs,
  }: {
    checksLeases: boolean;
    withLogs: boolean;
  }): Promise<void> {
    const { store, project } = this.#runtime;
    const { role, onIdle } = this.#options;
    const { logs, reports, commit } = this.#jobs.handover(withLogs);
    const taker = {
      id: this.id,
      host: this.#membership.host,
      isTest: role === "test",
      baseUrl: project.baseUrl,
    };
    const input = {
      taker,
      logs,
      reports,
      room: this.#room(),
      startsRuns: role === "scheduler" && this.#state === "working",
      random: Math.random,
    };

    const { valid, result } = await store.write(
      async (tx) => ({
        valid: checksLeases
          ? await reconcileLeases(tx, taker.id, (token) => this.#jobs.holds(token), Math.random)
          : undefined,
        result: await takeStep(tx, input),
      }),
      { patienceMs: 0 },
    );
    commit();
    if (valid)
      this.#jobs.stopAll(
        stoppedBecause("it was cleared, marked or cancelled, or its lease was lost"),
        valid,
      );
    for (const job of result.jobs) this.#jobs.start(job);
    if (this.#state === "stopping") this.#jobs.stopAll(stoppedBecause("Millrace was told to stop"));
    if (result.unserved > 0) this.#runtime.pool("tasks").grow(result.unserved);
    this.#wantIn("step", result.unserved > 0 ? Math.min(result.idleMs, RETRY_MS) : result.idleMs);

    if (this.#jobs.size > 0) return;
    if (this.#state === "working") onIdle?.();
    else this.#onDrained();
  }

  #room(): Room {
    if (this.#state === "stopping") return NO_ROOM;
    const callbacks = this.#runtime.pool("callbacks").free;
    if (this.#state === "draining") return { ...NO_ROOM, callbacks };
    // A task is leased only for a child that is ready, so that it never waits while it counts as running.
    const { idle, free } = this.#runtime.pool("tasks");
    return { tasks: idle, moreTasks: free - idle, callbacks };
  }
}
