import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

/**
 * The project's Python interpreter: `MILLRACE_PYTHON`, or else that of its `.venv`, or else `python3`.
 * A path starts at the project's folder, and a bare name is left to the PATH.
 */
export function findPython(home: string, env: NodeJS.ProcessEnv): string {
  const named = env.MILLRACE_PYTHON;
  if (named) return named.includes("/") ? resolve(home, named) : named;
  // A .venv whose interpreter has gone must fail, and not give way to one with other packages.
  const venv = join(home, ".venv");
  return existsSync(join(venv, "pyvenv.cfg")) ? join(venv, "bin/python") : "python3";
}
