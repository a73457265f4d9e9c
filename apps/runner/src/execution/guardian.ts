import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import {
  killTree,
  markedCommand,
  type ProcessTree,
  pauseTree,
  resumeTree,
  startTime,
} from "@millrace/core/process-tree";
import type { Clock } from "../clock.ts";
import { runnerDir } from "../project/installation.ts";
import { createMarks } from "./marks.ts";
import { PausableTimers } from "./pausable-timers.ts";
import { stampPid } from "../pid-stamps.ts";

/** What the runner uses of a process, whether it started it or had a template fork it. */
export interface Process extends Pick<ChildProcess, "pid" | "stdout" | "stderr"> {
  readonly stdio: readonly ({ destroy(): void } | null | undefined)[];
  /** A path that its template watches has changed. */
  readonly isOutdated?: boolean;
  on(event: "error", listener: (error: Error) => void): void;
  on(
    event: "exit" | "close",
    listener: (code: number | null, signal: NodeJS.Signals | null) => void,
  ): void;
}

/** A child process and all that it starts. */
export interface GuardedProcess {
  readonly process: Process;
  readonly isKilled: boolean;
  /** Resolves once all of them have ended. It must also be called when the child exits by itself. */
  kill(): Promise<void>;
}

interface Watched {
  readonly pid: number;
  readonly mark: number;
  readonly since: number;
  readonly isLeased: boolean;
  killing?: Promise<void>;
}

/**
 * Starts, pauses and kills the runner's children with their process trees. It keeps the guardian
 * process (child/guardian.ts) told of them, which kills them when the runner cannot.
 */
export class Guardian {
  /** These timers limit how long children take, and stand still during a pause. */
  readonly timers: PausableTimers;
  readonly #clock: Clock;
  readonly #children = new Map<number, Watched>();
  #nextMark: ReturnType<typeof createMarks> | undefined;
  #batch: { children: Watched[]; killing: Promise<void> } | undefined;
  #fenceAt: number | undefined;
  #resumeTimers: (() => void) | undefined;
  #process: ChildProcess | undefined;
  #isClosed = false;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.timers = new PausableTimers(clock);
  }

  get pid(): number | undefined {
    return this.#running().pid;
  }

  /** Starts a program at the head of a session of its own. */
  spawn(command: readonly string[], options: SpawnOptions, isLeased: boolean): GuardedProcess {
    const mark = this.#freeMark(isLeased);
    const { argv, env } = markedCommand(command, options.env ?? {}, mark);
    const child = spawn(argv[0], argv.slice(1), { ...options, env, detached: true });
    return this.#watch(child, mark, isLeased);
  }

  /** Watches a process that another one starts with the mark. Until then it must run no user code. */
  async adopt(
    start: (mark: number) => Promise<Process>,
    isLeased: boolean,
  ): Promise<GuardedProcess> {
    const mark = this.#freeMark(isLeased);
    return this.#watch(await start(mark), mark, isLeased);
  }

  #watch(child: Process, mark: number, isLeased: boolean): GuardedProcess {
    if (!child.pid) return { process: child, isKilled: true, kill: async () => {} };

    const watched: Watched = { pid: child.pid, mark, since: startTime(child.pid) ?? 0, isLeased };
    this.#order(watchOrder(watched));
    this.#children.set(mark, watched);
    if (isLeased && this.#resumeTimers) pauseTree(treeOf([watched]));
    return {
      process: child,
      get isKilled() {
        return watched.killing !== undefined;
      },
      kill: () => this.#kill(watched),
    };
  }

  /** The guardian process kills the leased children at this time, unless it is moved before. */
  fenceAt(time: number): void {
    this.#order(`fence ${time}\n`);
    this.#fenceAt = time;
  }

  /** Stops the leased children, and those that start later, until `resumeLeased`. */
  pauseLeased(): void {
    this.#resumeTimers ??= this.timers.pause();
    const leased = this.#leased();
    if (leased.length > 0) pauseTree(treeOf(leased));
  }

  resumeLeased(): void {
    if (!this.#resumeTimers) return;
    resumeTree(treeOf(this.#leased()));
    this.#resumeTimers();
    this.#resumeTimers = undefined;
  }

  killLeased(): void {
    for (const watched of this.#leased()) void this.#kill(watched);
  }

  close(): void {
    this.#isClosed = true;
    this.#process?.stdin?.end();
  }

  #leased(): Watched[] {
    return [...this.#children.values()].filter(({ isLeased, killing }) => isLeased && !killing);
  }

  /** Children that are killed in the same tick share one search of the machine's processes. */
  #kill(watched: Watched): Promise<void> {
    if (watched.killing) return watched.killing;
    const children: Watched[] = [];
    this.#batch ??= {
      children,
      killing: Promise.resolve().then(async () => {
        this.#batch = undefined;
        await killTree(treeOf(children));
        for (const { mark } of children) {
          this.#children.delete(mark);
          this.#process?.stdin?.write(`forget ${mark}\n`);
        }
      }),
    };
    this.#batch.children.push(watched);
    return (watched.killing = this.#batch.killing);
  }

  #freeMark(isLeased: boolean): number {
    const mark = (this.#nextMark ??= createMarks(stampPid(process.pid)))(isLeased);
    return this.#children.has(mark) ? this.#freeMark(isLeased) : mark;
  }

  #order(line: string): void {
    this.#running().stdin?.write(line);
  }

  #running(): ChildProcess {
    if (this.#process) return this.#process;
    const args = [...this.#clock.nodeArgs, join(runnerDir, "dist/child/guardian.js")];
    const child = spawn(process.execPath, args, {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: {},
      cwd: "/",
    });
    this.#process = child;
    child.unref();
    child.on("error", () => (this.#process = undefined));
    child.on("exit", () => {
      this.#process = undefined;
      if (!this.#isClosed) this.#running();
    });
    const orders = [...this.#children.values()].map(watchOrder);
    if (this.#fenceAt !== undefined) orders.push(`fence ${this.#fenceAt}\n`);
    (child.stdin as Socket | undefined)
      ?.on("error", () => {})
      .unref()
      .write(orders.join(""));
    return child;
  }
}

function watchOrder({ isLeased, mark, pid }: Watched): string {
  return `${isLeased ? "leased" : "plain"} ${mark} ${pid}\n`;
}

function treeOf(children: readonly Watched[]): ProcessTree {
  const marks = new Set(children.map(({ mark }) => mark));
  return {
    roots: children.map(({ pid }) => pid),
    hasMark: (mark) => marks.has(mark),
    since: Math.min(...children.map(({ since }) => since)),
  };
}
