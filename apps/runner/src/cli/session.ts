import { readProject } from "../project/project.ts";
import { createRunner, type Runner } from "../runner.ts";
import { openStore } from "../store/open.ts";

/** Opens the project for as long as one command takes. `env` is what its flags set. */
export async function withRunner<T>(
  work: (runner: Runner) => Promise<T>,
  env: NodeJS.ProcessEnv = {},
): Promise<T> {
  const project = readProject({ ...process.env, ...env });
  const runner = createRunner(project, await openStore(project));
  try {
    return await work(runner);
  } finally {
    await runner.close();
  }
}

/** Resolves when `read` gives a value. It is asked again whenever a run or a log has changed. */
export async function watchUntil<T>(
  { store }: Runner,
  read: () => Promise<T | undefined>,
): Promise<T> {
  let wake = (): void => {};
  const unsubscribe = store.subscribe("progress", () => wake());
  const sweep = setInterval(() => wake(), 1000);
  try {
    for (;;) {
      const changed = new Promise<void>((resolve) => (wake = resolve));
      const value = await read();
      if (value !== undefined) return value;
      await changed;
    }
  } finally {
    unsubscribe();
    clearInterval(sweep);
  }
}

export function userName(): string {
  return process.env.USER ?? process.env.LOGNAME ?? "cli";
}
