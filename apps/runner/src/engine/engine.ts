import { NODE_RUNTIME, toErrorRecord } from "@millrace/core/engine";
import { briefError } from "../brief-error.ts";
import type { Attempt } from "../execution/attempt.ts";
import { bindingOf } from "../execution/supervise-attempt.ts";
import type { Notify } from "../notify.ts";
import type { Runner } from "../runner.ts";
import { createGrantHistory } from "../scheduling/fair-share.ts";
import { HEARTBEAT_MS } from "../scheduling/liveness.ts";
import { EVERY_QUEUE } from "../scheduling/queue-capacity.ts";
import { countFilesDue } from "../store/queries/dags.ts";
import type { Delivery } from "../store/queries/deliveries.ts";
import type { LogLine } from "../store/queries/logs.ts";
import { reviewDeliveries } from "./deliveries.ts";
import { createErrorReporter } from "./error-reporter.ts";
import { isolate, type StepTx } from "./faults.ts";
import { Gathering } from "./gathering.ts";
import type { Capacity, ChildPlan } from "./grant-slots.ts";
import { Membership } from "./membership.ts";
import type { TaskQueue } from "./queue/bullmq.ts";
import { Inbox, SLOT_WAIT_MS } from "./queue/inbox.ts";
import { abandonStrayLeases, validTokens } from "./reap.ts";
import { startSender } from "./openlineage/sender.ts";
import { Reaper } from "./reaper.ts";
import { RunningAttempts, stoppedBecause, toldToStop } from "./running-attempts.ts";
import type { Lessons } from "./secure-slots.ts";
import { commitStep, locksOfStep, takeStep } from "./step.ts";
import { beginStepTime } from "./step-time.ts";
import { SerialLoop } from "./serial-loop.ts";
import { Triggers } from "./triggers.ts";

export interface EngineOptions {
  readonly role: "scheduler" | "worker" | "test";
  readonly notify: Notify;
  /** If this is set, ready tasks are sent to it, and this runner runs only those of `queues`. */
  readonly queue?: TaskQueue;
  readonly queues?: readonly string[];
  /** A test sends no alert unless it is asked to. */
  readonly mutesCallbacks?: boolean;
  /** Receives each log line of each attempt, masked, as it is written. */
  onLog?(this: void, attempt: Attempt, line: LogLine): void;
  /** Is called after a step that leaves this runner with no attempt. */
  onIdle?(this: void): void;
}

/** "leases" stops attempts that were cleared or cancelled. "sweep" finds what no hint announced. */
type WakeReason = "step" | "logs" | "leases" | "sweep";

const LOG_FLUSH_MS = 200;
const RETRY_MS = 500;
const PEER_DYING_MS = 100;
/** Each DAG file needs a child. If more files than this are due soon, the rest start ahead of time. */
const FILES_STARTED_ON_DEMAND = 200;
const LOOK_AHEAD_MS = 55_000;
/** A busy runner takes its next step before these are over, so they cost it nothing. */
const LOOK_AGAIN_MS = { soon: 2, later: 50 };

/**
 * Drives `takeStep`, one step at a time: when an attempt ends, a hint or a delivery comes, or a timer
 * falls due. A sweep follows each heartbeat.
 */
export class Engine {
  readonly #runner: Runner;
  readonly #options: EngineOptions;
  readonly #membership: Membership;
  readonly #reaper: Reaper;
  #stopSending: (() => Promise<void>) | undefined;
  readonly #attempts: RunningAttempts;
  readonly #errorReporter: ReturnType<typeof createErrorReporter>;
  /** Reports an error that does not fail the step. */
  readonly #reportNonFatal: (error: unknown) => void;
  readonly #history = createGrantHistory();
  readonly #loop: SerialLoop<WakeReason>;
  readonly #inbox: Inbox;
  readonly #gathering: Gathering;
  readonly #triggers: Triggers;
  #state: "working" | "draining" | "stopping" = "working";
  #lessons: Lessons | undefined;
  #unsubscribe = (): void => {};
  #onDrained = (): void => {};

  private constructor(runner: Runner, options: EngineOptions) {
    this.#runner = runner;
    this.#options = options;
    this.#errorReporter = createErrorReporter(options.notify, runner.clock);
    this.#reportNonFatal = createErrorReporter(options.notify, runner.clock).report;
    this.#loop = new SerialLoop(runner.clock, (reasons) => this.#pass(reasons));
    this.#inbox = new Inbox(runner.clock, () => this.#loop.wake("step"));
    this.#gathering = new Gathering(runner.clock);
    this.#membership = new Membership(runner, options.role, options.notify);
    this.#reaper = new Reaper(runner.store.dialect, runner.clock, this.#membership.fence);
    this.#triggers = new Triggers(runner, () => this.id, {
      onLog: options.onLog,
      onError: this.#reportNonFatal,
    });
    this.#attempts = new RunningAttempts(runner, this.#membership, {
      onWaiting: (waiter) => this.#triggers.add(waiter),
      onLog: (attempt, line) => {
        options.onLog?.(attempt, line);
        if (!this.#loop.hasTimer("logs")) this.#loop.wakeIn("logs", LOG_FLUSH_MS);
      },
      onEnded: (attempt) => {
        this.#inbox.finish(attempt.lease.token);
        this.#loop.wake("step");
      },
    });
  }

  static async start(runner: Runner, options: EngineOptions): Promise<Engine> {
    const engine = new Engine(runner, options);
    await engine.#start();
    return engine;
  }

  get id(): string {
    return this.#membership.id;
  }

  get runningCount(): number {
    return this.#attempts.size;
  }

  /** Takes no more tasks, and leaves once those that run have ended and their callbacks are done. */
  async drain(): Promise<void> {
    if (this.#state === "working") this.#state = "draining";
    this.#inbox.close();
    if (this.#membership.offer.slots > 0) {
      this.#membership.offer = { ...this.#membership.offer, slots: 0 };
      this.#options.queue?.stopConsuming();
      await this.#membership.heartbeat().catch(this.#errorReporter.report);
    }
    await new Promise<void>((resolve) => {
      this.#onDrained = resolve;
      this.#loop.wake("step");
    });
    this.#unsubscribe();
    await this.#loop.close();
    await this.#triggers.close();
    await this.#stopSending?.();
    await this.#membership.leave().catch(this.#errorReporter.report);
    process.off("unhandledRejection", this.#reportNonFatal);
  }

  /** Cuts a drain short by stopping the tasks, whose tries then count as failed. */
  stopTasks(): void {
    this.#state = "stopping";
    this.#attempts.stopAll(toldToStop());
    this.#loop.wake("step");
  }

  async #start(): Promise<void> {
    const { store, project } = this.#runner;
    const { role, notify, queue, queues = [] } = this.#options;
    const tasks = this.#runner.pool("tasks");
    if (!queue || queues.length > 0) tasks.grow(1);
    const offered = queue ? queues : role === "scheduler" ? [EVERY_QUEUE] : [];
    if (offered.length > 0)
      this.#membership.offer = { queues: offered, slots: project.parallelism };

    await this.#membership.join((error) => {
      if (error) this.#reaper.forgetSilences();
      this.#loop.wake("sweep");
    });
    if (project.openLineage && role !== "worker")
      this.#stopSending = startSender(this.#runner, project.openLineage, () => this.id, notify);
    // The process runs every DAG, so a mistake on behalf of one must not end it.
    process.on("unhandledRejection", this.#reportNonFatal);
    tasks.onGrown = (error) => {
      if (error)
        notify("error", `A task process could not be started. ${toErrorRecord(error).message}`);
      this.#loop.wakeIn("step", error ? 3 * RETRY_MS : 0);
    };
    const onDue = (): void => (role === "worker" ? undefined : this.#loop.wake("step"));
    const subscriptions = [
      store.subscribe("due", onDue),
      store.subscribe("work", onDue),
      store.subscribe("work", () => this.#loop.wake("leases")),
    ];
    this.#unsubscribe = () => subscriptions.forEach((unsubscribe) => unsubscribe());
    queue?.consume(queues, project.parallelism, this.#inbox.take);
    this.#loop.wake("sweep");
  }

  async #pass(reasons: ReadonlySet<WakeReason>): Promise<void> {
    const sweeps = reasons.has("sweep");
    if (sweeps || reasons.has("leases")) this.#triggers.review();
    try {
      if (this.#attempts.isAnyRunning && (sweeps || reasons.has("leases"))) {
        const valid = await validTokens(this.#runner.store.db, this.id);
        this.#attempts.stopAll(
          stoppedBecause("it was cleared, marked or cancelled, or its lease was lost"),
          valid,
        );
      }
      if (reasons.size === 1 && reasons.has("leases")) return;
      if (!this.#membership.fence.isOpen) await this.#membership.heartbeat();
      await this.#gathering.ended;
      await this.#step({ sweeps, withLogs: sweeps || reasons.has("logs") });
      this.#errorReporter.clear();
    } catch (error) {
      this.#errorReporter.report(error);
      if (this.#errorReporter.isFailing())
        this.#noteProgress({ step_error: JSON.stringify(briefError(error)) });
      // Other workers may still reach the database.
      this.#inbox.declineOverdue();
      if (
        this.#state !== "working" &&
        (this.#state === "stopping" ? !this.#attempts.isAnyRunning : this.#attempts.size === 0)
      )
        this.#onDrained();
      await new Promise<void>((resolve) => this.#runner.clock.after(RETRY_MS, resolve));
      this.#loop.wake("sweep");
    }
  }

  /** Progress is stored with the next heartbeat, or at once when steps start or stop failing. */
  #noteProgress(news: Partial<Membership["progress"]>): void {
    const before = this.#membership.progress;
    this.#membership.progress = { ...before, ...news };
    // If this heartbeat fails, a later one stores the progress.
    if (!before.step_error !== !news.step_error) this.#membership.heartbeat().catch(() => {});
  }

  async #step({ sweeps, withLogs }: { sweeps: boolean; withLogs: boolean }): Promise<void> {
    const { store, project, clock } = this.#runner;
    const { role, queue, queues = [], onIdle } = this.#options;
    // This step sees all that the timer and the wake-ups so far were for.
    this.#loop.forget("step");
    const { logs, reports, commit } = this.#attempts.pendingWrites({ withLogs, sweeps });
    const leaseOwner = {
      id: this.id,
      host: this.#membership.host,
      isTest: role === "test",
      baseUrl: project.baseUrl,
      mutesCallbacks: this.#options.mutesCallbacks,
    };
    const capacity = this.#capacity();
    const arrived = this.#inbox.waiting.slice(0, capacity.tasks);
    const input = {
      leaseOwner,
      logs,
      reports,
      capacity,
      queue: queue && { names: queues, arrived },
      lessons: this.#lessons,
      startsRuns: role === "scheduler" && this.#state === "working",
      history: this.#history,
      random: Math.random,
    };

    const begunAt = clock.now();
    const { swept, result, now } = await commitStep(
      store,
      async (tx) => {
        const swept = sweeps ? await this.#sweep(tx, leaseOwner.id) : undefined;
        const result = await takeStep(tx, { isOverTime: beginStepTime(clock), ...input });
        return { swept, result, now: tx.now };
      },
      { locks: locksOfStep(input), lockWaitMs: 0, durable: false },
    );
    commit(result.unsettled);
    this.#lessons = result.lessons;
    this.#noteProgress({ stepped_at: now, step_error: null });
    queue?.send([...(swept?.undelivered ?? []), ...result.queued]);
    this.#inbox.record(
      arrived,
      result.attempts.map(({ lease }) => lease),
    );
    const ends = result.attempts.map((attempt) => this.#attempts.start(attempt, leaseOwner.id));
    this.#gathering.begin(ends, clock.now() - begunAt);
    if (this.#state === "stopping") this.#attempts.stopAll(toldToStop());
    if (swept?.isPeerDying) this.#loop.wakeIn("sweep", PEER_DYING_MS);

    const tasks = this.#runner.pool("tasks");
    if (swept) tasks.stockSpares((swept.filesDueSoon ?? 0) - FILES_STARTED_ON_DEMAND);
    const started = result.attempts.filter(({ request }) => request.work.kind !== "callback");
    // A worker that is full of tasks that it took for itself must leave the queue to the others.
    if (started.length < capacity.tasks + capacity.moreTasks) queue?.resume();
    else if (this.#inbox.declineOverdue()) queue?.pause();
    const { waiting } = this.#inbox;
    const unserved = [...result.unserved, ...waiting.slice(tasks.idle).map(() => NODE_RUNTIME)];
    for (const runtime of new Set(unserved))
      tasks.grow(unserved.filter((other) => other === runtime).length, runtime);
    const waitMs =
      waiting.length > 0
        ? tasks.idle > 0
          ? 0
          : SLOT_WAIT_MS
        : unserved.length > 0
          ? RETRY_MS
          : Infinity;
    const { looksAgain } = result;
    // A timer that another step has locked stays due, and is not looked at without a pause.
    const timerMs = looksAgain === "soon" ? Infinity : result.idleMs;
    const idleMs = Math.min(timerMs, waitMs, looksAgain ? LOOK_AGAIN_MS[looksAgain] : Infinity);
    // A longer wait is left to the sweeps, which also notice a jump of the clock.
    this.#loop.wakeIn("step", idleMs > HEARTBEAT_MS ? Infinity : idleMs);

    if (this.#attempts.size > 0) return;
    if (this.#state === "working") onIdle?.();
    else this.#onDrained();
  }

  /** The queue may have lost any delivery, so those that still wait are sent again. */
  async #sweep(
    tx: StepTx,
    ownId: string,
  ): Promise<{ isPeerDying?: boolean; undelivered?: Delivery[]; filesDueSoon?: number }> {
    const part = <Result>(work: () => Promise<Result>) => isolate(tx, work, this.#reportNonFatal);
    const isPeerDying = await part(() => this.#reaper.runOnce(tx, ownId));
    await part(() =>
      abandonStrayLeases(tx, ownId, (token) => this.#attempts.holds(token), Math.random),
    );
    const runsWhatFallsDue = this.#options.role === "scheduler" && !this.#options.queue;
    return {
      isPeerDying,
      undelivered: await part(() => reviewDeliveries(tx)),
      filesDueSoon: runsWhatFallsDue
        ? await part(() => countFilesDue(tx.db, tx.now, tx.now + LOOK_AHEAD_MS))
        : 0,
    };
  }

  #capacity(): Capacity {
    const callbacks = this.#state === "stopping" ? 0 : this.#runner.pool("callbacks").free;
    if (this.#state !== "working") return { tasks: 0, moreTasks: 0, callbacks };
    // A task is leased only for a child that is ready, so that it never waits while it counts as running.
    const pool = this.#runner.pool("tasks");
    const planChildren = (): ChildPlan => {
      const hasChildFor = pool.planCalls();
      return (version) => hasChildFor(bindingOf(version));
    };
    return { tasks: pool.idle, moreTasks: pool.free - pool.idle, callbacks, planChildren };
  }
}
