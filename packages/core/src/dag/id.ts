import { limits } from "../limits.ts";

/** What `isId` asks for, worded to follow "Use" or "Make it". */
export const ID_RULE = `at most ${limits.idLength} letters, digits, "_", "-" and ".", with no "-" or "." first`;

/** Ids become folder names, whose length counts in bytes, and parts of URLs. */
export function isId(id: unknown): id is string {
  return (
    typeof id === "string" &&
    Buffer.byteLength(id) <= limits.idLength &&
    // Building the second pattern would slow the start of every child.
    (/^\w[\w.-]*$/.test(id) || /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]*$/u.test(id))
  );
}
