import { subscribe } from "node:diagnostics_channel";
import {
  killTree,
  listTree,
  MARKS_VARIABLE,
  type ProcessTree,
  startTime,
} from "@millrace/core/process-tree";

export interface OwnProcesses {
  /** Whether any still runs. A search is made only if one was started since the last search. */
  isAnyLeft(this: void): Promise<boolean>;
  /** Kills them, and then this process. */
  killAll(this: void): void;
}

/** Watches the processes that this child starts, directly or through others. */
export function watchOwnProcesses(): OwnProcesses {
  const ownMark = Number(process.env[MARKS_VARIABLE]?.split(",").at(-1));
  const tree: ProcessTree = {
    roots: [process.pid],
    hasMark: (mark) => mark === ownMark,
    since: startTime(process.pid),
  };

  let mayHaveStarted = false;
  const note = (): void => void (mayHaveStarted = true);
  // The channels tell of a program or a thread as it starts. The signal tells of the other programs
  // as they end: those of `execSync`, and of a native library.
  subscribe("child_process", note);
  subscribe("worker_threads", note);
  process.on("SIGCHLD", note);

  return {
    async isAnyLeft() {
      // A signal is heard only when the loop polls, which it does between two of these.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      if (!mayHaveStarted) return false;
      mayHaveStarted = false;
      return listTree(tree).length > 0;
    },
    killAll() {
      void killTree(tree);
      process.kill(process.pid, "SIGKILL");
    },
  };
}
