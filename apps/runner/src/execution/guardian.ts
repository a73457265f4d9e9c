import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { Clock } from "../clock.ts";
import { runnerDir } from "../project/installation.ts";

/** Keeps the guardian process running and told of every process group. See child/guardian.ts. */
export class Guardian {
  readonly #clock: Clock;
  readonly #orders = new Map<number | "fence", string>();
  #process: ChildProcess | undefined;
  #isClosed = false;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get pid(): number | undefined {
    return this.#running().pid;
  }

  watch(group: number, isLeased: boolean): void {
    this.#order(group, `${isLeased ? "leased" : "plain"} ${group}\n`);
  }

  forget(group: number): void {
    this.#orders.delete(group);
    this.#process?.stdin?.write(`forget ${group}\n`);
  }

  /** Leased groups are killed at this time, by the clock, unless it is moved before. */
  fenceAt(time: number): void {
    this.#order("fence", `fence ${time}\n`);
  }

  close(): void {
    this.#isClosed = true;
    this.#process?.stdin?.end();
  }

  #order(key: number | "fence", line: string): void {
    this.#running().stdin?.write(line);
    this.#orders.set(key, line);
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
    (child.stdin as Socket | undefined)
      ?.on("error", () => {})
      .unref()
      .write([...this.#orders.values()].join(""));
    return child;
  }
}
