/** At up to three bytes each, this leaves room in the 255 bytes that a name may have. */
const LONGEST_NAME = 60;

/**
 * A local name for what another system keeps at `path`. It keeps the end, since readers go by the
 * extension, but nothing that a glob would read.
 *
 * @example ctx.file(fileNameOf("sales/[old] 2024.csv")) // …/_old__2024.csv
 */
export function fileNameOf(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1).slice(-LONGEST_NAME);
  return name.replace(/[^\p{L}\p{M}\p{N}.=-]/gu, "_").replace(/^\.+/, "") || "download";
}
