import { createHash, randomBytes } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf } from "./file-errors.ts";

const TEMPORARY_NAME = /^\.millrace-([\da-f]{8})-(\d+)-[\da-f]{12}\.tmp$/;
/** Another machine's processes cannot be asked, so its files are judged by their age. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

function hostTag(): string {
  return createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
}

/** Holds its owner, so that what a killed process left can be told from work in progress. */
export function temporaryName(): string {
  return `.millrace-${hostTag()}-${process.pid}-${randomBytes(6).toString("hex")}.tmp`;
}

/** Best effort: a leftover that cannot be removed is no reason to fail the work at hand. */
export async function sweepLeftovers(folder: string): Promise<void> {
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
    return codeOf(error) !== "ESRCH";
  }
}
