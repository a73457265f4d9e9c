/** A vacancy records when a file stopped declaring its DAG, and which copies declared it then. */
export interface Vacancy {
  readonly file: string;
  readonly at: number;
  readonly copies: readonly string[];
}

export interface Ownership {
  readonly file: string;
  readonly status: "active" | "broken" | "missing";
  readonly vacancy: Vacancy | null;
}

interface Declarations {
  /** The files that declare the DAG. */
  readonly declarers: readonly string[];
  /** These files declared the DAG before this change too. */
  readonly earlier: readonly string[];
  /** The file that owns the DAG fails to load. */
  readonly isOwnerBroken: boolean;
  /** The owner merely loaded before the other files, so it has no right to keep the DAG. */
  readonly isProvisional: boolean;
  /** A scheduler would run the DAG from whichever file gets it. */
  readonly isScheduled: boolean;
}

/** A deploy or a checkout may take a file away for this long before a copy may run in its place. */
export const COPY_WAITS_MS = 60_000;
/** A file that comes back within this time gets its DAG back from whichever file took it. */
export const RECLAIM_MS = 3_600_000;

/**
 * Decides which file a DAG belongs to. It stays with the file that has it, so that a copy cannot take
 * over a running pipeline. Otherwise the first file in order gets it, and a moved file comes before a copy.
 */
export function decideOwner(
  current: Ownership | undefined,
  { declarers, earlier, isOwnerBroken, isProvisional, isScheduled }: Declarations,
  now: number,
): Ownership | undefined {
  const sorted = declarers.toSorted();
  const active = (file: string, vacancy: Vacancy | null = null): Ownership => ({
    file,
    status: "active",
    vacancy,
  });
  if (!current || (isProvisional && sorted[0])) return sorted[0] ? active(sorted[0]) : undefined;

  const open = current.vacancy;
  if (open && now - open.at < RECLAIM_MS && sorted.includes(open.file)) return active(open.file);
  if (sorted.includes(current.file))
    return active(current.file, open?.file === current.file ? null : open);
  if (isOwnerBroken) return { ...current, status: "broken" };

  const copies = sorted.filter((file) => earlier.includes(file));
  const begun = { file: current.file, at: now, copies };
  const vacancy = current.status === "missing" ? open : begun;
  const moved = sorted.find((file) => !vacancy?.copies.includes(file));
  if (moved) return active(moved, vacancy);
  const mustWait = isScheduled && vacancy && Math.abs(now - vacancy.at) < COPY_WAITS_MS;
  if (sorted[0] && !mustWait) return active(sorted[0], vacancy);
  return { file: current.file, status: "missing", vacancy };
}
