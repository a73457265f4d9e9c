import { realpathSync } from "node:fs";

/** Whether the path is the folder or lies below it. Both must be absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Follows every link, and gives a path that does not exist back unchanged. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
