import { createHash, randomBytes } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";

const TEMPORARY_NAME = /^\.millrace-([\da-f]{8})-(\d+)-[\da-f]{12}\.tmp$/;
/** Another machine's processes cannot be asked, so its files are judged by their age. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

function hostTag(): string {
  return createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
}

/**
 * A new path for a file or folder that the caller makes and removes. Its name holds its owner, so
 * that what a killed process left in the folder can be told from work in progress, and is removed.
 *
 * @example const scratch = await temporaryPathIn(tmpdir());
 */
export async function temporaryPathIn(folder: string): Promise<string> {
  await sweepLeftovers(folder);
  const name = `.millrace-${hostTag()}-${process.pid}-${randomBytes(6).toString("hex")}.tmp`;
  return join(folder, name);
}

/** Best effort: a leftover that cannot be removed is no reason to fail the work at hand. */
async function sweepLeftovers(folder: string): Promise<void> {
  const sweep = async (name: string): Promise<void> => {
    const [, host, pid] = TEMPORARY_NAME.exec(name) ?? [];
    const path = join(folder, name);
    const abandoned =
      host === hostTag()
        ? !isRunning(Number(pid))
        : Date.now() - (await lstat(path)).mtimeMs > ABANDONED_AFTER_MS;
    if (abandoned) await rm(path, { recursive: true, force: true });
  };
  const names = await readdir(folder).catch(() => []);
  await Promise.allSettled(names.filter((name) => TEMPORARY_NAME.test(name)).map(sweep));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
