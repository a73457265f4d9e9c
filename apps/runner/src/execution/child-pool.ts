import { availableParallelism } from "node:os";
import { refusal } from "@millrace/core";
import { NODE_RUNTIME } from "@millrace/core/engine";
import pLimit, { type LimitFunction } from "p-limit";
import QuickLRU from "quick-lru";

/** What the pool needs of a child process. */
interface Pooled {
  readonly ready: Promise<void>;
  readonly gone: Promise<void>;
  readonly isUsable: boolean;
  /** What it imported before any user code has changed since. */
  readonly isOutdated?: boolean;
  /** Ending the child would free this much memory. */
  readonly memoryBytes: number;
  kill(): Promise<void>;
}

/** A binding says whose code a call runs. */
export interface Binding {
  readonly runtime: string;
  /** Names one version of one DAG file. Without it, the child serves this call alone. */
  readonly bundleHash?: string;
}

interface ChildPoolOptions<Child> {
  /** At most this many calls run at once. */
  readonly size: number;
  /** If this is set, one blank Node child always stands by. */
  readonly keepsSpare: boolean;
  readonly idleMs: number;
  /** When idle children exceed these bounds, the least recently used one is ended. */
  readonly maxIdle: { readonly count: number; readonly bytes: number };
  spawn(runtime: string): Child | Promise<Child>;
}

/** A child with no `bundleHash` is blank: it has run no user code. */
interface Idle<Child> extends Binding {
  readonly child: Child;
  readonly since: number;
  /** The child's DAG file has had only one call lately. */
  readonly isOneOff: boolean;
}

interface Waiter<Child> extends Binding {
  resolve(child: Child): void;
  reject(error: unknown): void;
}

/** The pool waits this long after a failed start, since the machine may be out of memory. */
const RESPAWN_PAUSE_MS = 1000;
/** A spare starts this late so that it slows neither a short command nor a first task. */
const SPARE_DELAY_MS = 500;
/** Ending children takes a search of all processes, so several are evicted at a time. */
const KEPT_SHARE = 7 / 8;
/** Many files that each run once, as at midnight, may take only this share of the idle places. */
const ONE_OFF_SHARE = 1 / 4;

/**
 * Warm child processes. A child is bound for life to the DAG file whose code it runs first, so
 * nothing that one file leaves in a process can reach another.
 */
export class ChildPool<Child extends Pooled> {
  /** Called when a new child has become ready, or has failed to. */
  onGrown: (error?: unknown) => void = () => {};
  readonly #options: ChildPoolOptions<Child>;
  readonly #inTurn: LimitFunction;
  readonly #children = new Set<Child>();
  /** The least recently used comes first. */
  #idle: Idle<Child>[] = [];
  readonly #waiters: Waiter<Child>[] = [];
  /** Both maps are keyed by runtime. A failure is forgotten once a child has started. */
  readonly #starting = new Map<string, number>();
  readonly #failedAt = new Map<string, number>();
  readonly #recentFiles: QuickLRU<string, true>;
  readonly #retireTimer: NodeJS.Timeout;
  #spareTimer: NodeJS.Timeout | undefined;
  #sparesWanted = 0;
  #busy = 0;
  #isClosed = false;

  constructor(options: ChildPoolOptions<Child>) {
    this.#options = options;
    this.#inTurn = pLimit(options.size);
    this.#recentFiles = new QuickLRU({ maxSize: 10_000, maxAge: options.idleMs / 2 });
    this.#retireTimer = setInterval(() => this.#retireIdle(), options.idleMs / 4).unref();
  }

  /** This many calls could start at once, if they suit the idle children. */
  get idle(): number {
    return Math.min(this.#idle.length, this.free);
  }

  /** The pool could take this many more calls, at once or after growing. */
  get free(): number {
    return Math.max(0, this.#options.size - this.#busy);
  }

  /** Returns a function that tells, for one call after another, whether an idle child is left for it. */
  planCalls(): (binding: Binding) => boolean {
    this.#retireOutdated();
    const left = [...this.#idle];
    // Waiting would hide a runtime that cannot start, so its calls go ahead and fail with the reason.
    return (binding) =>
      takeFor(binding, left) !== undefined ||
      (binding.runtime !== NODE_RUNTIME && this.#failedAt.has(binding.runtime));
  }

  /** Starts blank children for that many calls, a few at a time: short tasks may be done before they are up. */
  grow(demand: number, runtime = NODE_RUNTIME): void {
    if (performance.now() - (this.#failedAt.get(runtime) ?? -Infinity) < RESPAWN_PAUSE_MS) return;
    const blank = this.#idle.filter((idle) => isBlankOf(runtime, idle)).length;
    this.#startUpTo(Math.min(demand - blank, availableParallelism()), runtime);
  }

  /** Starts blank Node children one by one, within the bounds on idle ones, until this many stand by. */
  stockSpares(count: number): void {
    const { maxIdle } = this.#options;
    const held = this.#idle.reduce((sum, { child }) => sum + child.memoryBytes, 0);
    const blank = this.#idle.filter((idle) => isBlankOf(NODE_RUNTIME, idle)).length;
    const isWithinBounds = this.#idle.length < maxIdle.count && held < maxIdle.bytes;
    this.#sparesWanted = blank < count && isWithinBounds ? count : 0;
    if (this.#sparesWanted > 0) this.grow(blank + 1);
  }

  async use<T>(binding: Binding, work: (child: Child) => Promise<T>): Promise<T> {
    this.#busy++;
    try {
      return await this.#inTurn(async () => {
        this.#retireOutdated();
        const child = takeFor(binding, this.#idle) ?? (await this.#nextChild(binding));
        this.#replaceSpare();
        try {
          return await work(child);
        } finally {
          if (binding.bundleHash === undefined) void child.kill();
          else this.#offer(child, binding);
        }
      });
    } finally {
      this.#busy--;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#retireTimer);
    clearTimeout(this.#spareTimer);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(closed());
    await Promise.all([...this.#children].map((child) => child.kill()));
  }

  #nextChild({ runtime, bundleHash }: Binding): Promise<Child> {
    if (this.#isClosed) return Promise.reject(closed());
    return new Promise((resolve, reject) => {
      this.#waiters.push({ runtime, bundleHash, resolve, reject });
      this.#startForWaiters(runtime);
    });
  }

  #startForWaiters(runtime: string): void {
    this.#startUpTo(this.#waiters.filter((waiter) => waiter.runtime === runtime).length, runtime);
  }

  #startUpTo(wanted: number, runtime: string): void {
    for (let count = this.#starting.get(runtime) ?? 0; count < wanted && !this.#isClosed; count++)
      void this.#start(runtime);
  }

  async #start(runtime: string): Promise<void> {
    const count = (change: number): void =>
      void this.#starting.set(runtime, (this.#starting.get(runtime) ?? 0) + change);
    count(1);
    try {
      const child = await this.#spawn(runtime).finally(() => count(-1));
      this.#failedAt.delete(runtime);
      this.#offer(child, { runtime });
      this.#startForWaiters(runtime);
      if (this.#sparesWanted > 0) this.stockSpares(this.#sparesWanted);
      this.onGrown();
    } catch (error) {
      this.#failedAt.set(runtime, performance.now());
      this.#takeWaiter((waiter) => waiter.runtime === runtime)?.reject(error);
      this.#startForWaiters(runtime);
      if (!this.#isClosed) this.onGrown(error);
    }
  }

  async #spawn(runtime: string): Promise<Child> {
    const spawned = this.#options.spawn(runtime);
    // A child that is there at once must be known before the pool can be closed.
    const child = spawned instanceof Promise ? await spawned : spawned;
    this.#children.add(child);
    if (this.#isClosed) void child.kill();
    void child.gone.then(() => {
      this.#children.delete(child);
      this.#idle = this.#idle.filter((idle) => idle.child !== child);
      this.#replaceSpare();
    });
    await child.ready;
    return child;
  }

  #replaceSpare(): void {
    if (!this.#options.keepsSpare || this.#isClosed) return;
    this.#spareTimer ??= setTimeout(() => {
      this.#spareTimer = undefined;
      this.grow(1);
    }, SPARE_DELAY_MS).unref();
  }

  #takeWaiter(suits: (waiter: Binding) => boolean): Waiter<Child> | undefined {
    const place = this.#waiters.findIndex(suits);
    return place < 0 ? undefined : this.#waiters.splice(place, 1)[0];
  }

  #offer(child: Child, { runtime, bundleHash }: Binding): void {
    if (!child.isUsable) return;
    const waiter = this.#takeWaiter(
      (one) =>
        one.runtime === runtime && (bundleHash === undefined || one.bundleHash === bundleHash),
    );
    if (waiter) return waiter.resolve(child);
    const isOneOff = bundleHash !== undefined && !this.#recentFiles.has(bundleHash);
    if (bundleHash !== undefined) this.#recentFiles.set(bundleHash, true);
    this.#idle.push({ child, runtime, bundleHash, isOneOff, since: performance.now() });
    const { count, bytes } = this.#options.maxIdle;
    if (isOneOff) this.#evict((idle) => idle.isOneOff, count * ONE_OFF_SHARE, bytes);
    this.#evict((idle) => idle.bundleHash !== undefined, count, bytes);
  }

  /** The newest child always stays, or a file with large imports would start cold every time. */
  #evict(counts: (idle: Idle<Child>) => boolean, count: number, bytes: number): void {
    const counted = this.#idle.filter(counts);
    let left = counted.length;
    let held = counted.reduce((sum, { child }) => sum + child.memoryBytes, 0);
    const fits = (share: number): boolean =>
      left <= Math.ceil(count * share) && held <= bytes * share;
    if (fits(1)) return;
    for (const idle of counted.slice(0, -1)) {
      if (fits(KEPT_SHARE)) return;
      left--;
      held -= idle.child.memoryBytes;
      this.#retire(idle);
    }
  }

  #retireIdle(): void {
    const { keepsSpare, idleMs } = this.#options;
    const spare = keepsSpare && this.#idle.findLast((idle) => isBlankOf(NODE_RUNTIME, idle));
    for (const idle of this.#idle)
      if (idle !== spare && performance.now() - idle.since >= idleMs) this.#retire(idle);
  }

  /** A child that is bound stays, since its version may be the one that it has imported. */
  #retireOutdated(): void {
    for (const idle of this.#idle)
      if (idle.bundleHash === undefined && idle.child.isOutdated) this.#retire(idle);
  }

  #retire(idle: Idle<Child>): void {
    this.#idle = this.#idle.filter((other) => other !== idle);
    void idle.child.kill();
  }
}

function isBlankOf(runtime: string, idle: Binding): boolean {
  return idle.runtime === runtime && idle.bundleHash === undefined;
}

/** Takes the child that served this file last, so that its others can retire, or else a blank one. */
function takeFor<Child extends Pooled>(
  { runtime, bundleHash }: Binding,
  from: Idle<Child>[],
): Child | undefined {
  for (const wanted of [bundleHash, undefined]) {
    const place = from.findLastIndex(
      (idle) => idle.bundleHash === wanted && idle.runtime === runtime && idle.child.isUsable,
    );
    if (place >= 0) return from.splice(place, 1)[0]?.child;
  }
  return undefined;
}

function closed(): Error {
  return refusal("runner/stopping", "Millrace is stopping.", "Try again once it has started.");
}
