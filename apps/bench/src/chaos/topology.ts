import type { Project } from "../harness/project.ts";
import type { Context } from "../measurement.ts";

export interface Fault {
  /** Such as "runner killed". */
  readonly name: string;
  /** How often it is drawn, against the other faults. */
  readonly weight: number;
  /** Whether it stops all work, so that the time until a task next begins is worth reporting. */
  readonly haltsWork?: boolean;
  /**
   * Strikes, and starts again what a supervisor would. False when there was nothing to strike.
   * `busy` is a task process that has just begun a try.
   */
  strike(busy: number): Promise<boolean>;
}

/** One way of running Millrace, with what can go wrong in it. */
export interface Topology {
  /** The measurement's name and summary. */
  readonly name: string;
  readonly summary: string;
  /** Starts its services and processes on a project with these files. */
  start(
    context: Context,
    files: Readonly<Record<string, string>>,
  ): Promise<{ project: Project; faults: readonly Fault[] }>;
}
