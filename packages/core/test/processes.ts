import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** The letter for a process's state, such as "T" for stopped, or undefined once it has ended. */
export function stateOf(pid) {
  try {
    const [state] =
      process.platform === "linux"
        ? readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "")
        : execFileSync("ps", ["-o", "state=", "-p", `${pid}`], { encoding: "utf8" }).trim();
    return state === "Z" ? undefined : state;
  } catch {
    return undefined;
  }
}

export function isAlive(pid) {
  return stateOf(pid) !== undefined;
}
