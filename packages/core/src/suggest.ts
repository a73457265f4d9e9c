import { distance } from "fastest-levenshtein";

const MAX_NAME_LENGTH = 250;

/** ` Did you mean "x"?` for the nearest known name, or "" when none is near. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  if (typed.length > MAX_NAME_LENGTH) return "";
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const name of known) {
    const edits = distance(typed.toLowerCase(), name.toLowerCase());
    if (edits < bestDistance && edits < name.length) [best, bestDistance] = [name, edits];
  }
  return best === undefined ? "" : ` Did you mean "${best}"?`;
}
