import { randomInt } from "node:crypto";
import { commandLine, processTree } from "../harness/process-tree.ts";

const COMMANDS = { task: /worker\/main\.js/, guardian: /worker\/guardian\.js/, shell: /^bash/ };

export function pick<T>(list: readonly T[]): T | undefined {
  return list.length > 0 ? list[randomInt(list.length)] : undefined;
}

/** Sends SIGKILL to one process of this kind below a runner. False when it has none. */
export function killBelow(runner: number, kind: keyof typeof COMMANDS): boolean {
  const pid = pick(processTree(runner).filter((one) => COMMANDS[kind].test(commandLine(one))));
  try {
    return pid !== undefined && process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}
