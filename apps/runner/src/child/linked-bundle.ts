// A bundle on disk is a module whose last line says what else its version consists of.
import { readFileSync } from "node:fs";
import type { PackagePins } from "../project/packages.ts";
import type { Snapshot } from "./snapshot.ts";

export interface StoredSnapshot {
  /** The project's folder when the snapshot was taken. */
  readonly origin: string;
  /** A string is a sealed snapshot. */
  readonly files: Snapshot | string;
}

export interface Trailer {
  readonly home: string;
  /** Packages that the project lacks are found from this folder. */
  readonly runner: string;
  readonly reads?: StoredSnapshot;
  readonly pins?: PackagePins;
  /** The linked bundle of the project's config. */
  readonly config?: string;
}

const MARK = "\n//# millrace=";

export function withTrailer(code: string, trailer: Trailer): string {
  // JavaScript ends a comment at these two characters, which JSON leaves as they are.
  const json = JSON.stringify(trailer).replace(
    /[\u2028\u2029]/g,
    (end) => `\\u${end.charCodeAt(0).toString(16)}`,
  );
  return `${code}${MARK}${json}`;
}

export function readTrailer(bundle: string): Trailer {
  const bytes = readFileSync(bundle);
  return JSON.parse(bytes.subarray(bytes.lastIndexOf(MARK) + MARK.length).toString()) as Trailer;
}
