import { randomInt } from "node:crypto";
import { commandLine, processTree } from "../harness/process-tree.ts";

const COMMANDS = {
  guardian: /\/guardian\.js/,
  shell: /^bash/,
  python: /\/(serve|start_airflow)\.py/,
};

export function pick<T>(list: readonly T[]): T | undefined {
  return list.length > 0 ? list[randomInt(list.length)] : undefined;
}

/** Sends SIGKILL to one process of this kind below a runner. False when it has none. */
export function killBelow(runner: number, kind: keyof typeof COMMANDS): boolean {
  return kill(pick(processTree(runner).filter((one) => COMMANDS[kind].test(commandLine(one)))));
}

/** Sends SIGKILL to a task process, unless it is no longer one of this runner's. */
export function killTask(runner: number, pid: number): boolean {
  return processTree(runner).includes(pid) && kill(pid);
}

function kill(pid: number | undefined): boolean {
  try {
    return pid !== undefined && process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}
