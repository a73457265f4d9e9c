import { closeSync, fsyncSync, openSync } from "node:fs";
import { open, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";

/** Makes a file survive a power cut. A new name survives only once its folder is synced as well. */
export function syncToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some file systems cannot sync a folder.
    if ((error as NodeJS.ErrnoException).code !== "EINVAL") throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** These mean that a path is gone, is not ours to read, or is of a kind that cannot be synced. */
const NOTHING_TO_SYNC = ["ENOENT", "EACCES", "EINVAL"];

/** Syncs all that a folder holds, and the folders from it up to `top`. It follows no link. */
export async function syncTreeToDisk(folder: string, top: string): Promise<void> {
  const limit = pLimit(16);
  const sync = async (path: string): Promise<void> => {
    const handle = await open(path, "r");
    await handle.sync().finally(() => handle.close());
  };
  const unlessHarmless = (error: NodeJS.ErrnoException): never[] => {
    if (!NOTHING_TO_SYNC.includes(error.code ?? "")) throw error;
    return [];
  };

  const paths = [folder];
  for (let above = folder; above.length > top.length; ) paths.push((above = dirname(above)));
  const folders = [folder];
  for (const parent of folders) {
    for (const entry of await readdir(parent, { withFileTypes: true }).catch(unlessHarmless)) {
      if (entry.isDirectory()) folders.push(join(parent, entry.name));
      if (entry.isDirectory() || entry.isFile()) paths.push(join(parent, entry.name));
    }
  }
  await limit.map(paths, (path) => sync(path).catch(unlessHarmless));
}
