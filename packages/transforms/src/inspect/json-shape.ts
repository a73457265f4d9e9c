import type { Session } from "../engine/session.ts";
import { type Input, startOf } from "../files/input.ts";
import { entriesOf, isLinesFile } from "../read/json-entries.ts";
import { isContainer, JsonObject } from "../read/json-document.ts";

/** Enough to meet the usual keys of a file that has one entry on each line, or is a list. */
const SAMPLE_CHARACTERS = 256 * 1024;
const SAMPLE_ENTRIES = 10_000;

/** What `flattenJson` needs to be told. */
interface JsonShape {
  readonly layout: { root?: string; key?: string; lines?: true };
  /** The path of each single value in the entries. */
  readonly paths: readonly (readonly string[])[];
}

/** Undefined for flat records, which are `readJson`'s. */
export async function nestedShape(session: Session, input: Input): Promise<JsonShape | undefined> {
  const start = (await startOf(session, input, SAMPLE_CHARACTERS)).trimStart();
  const lines = isLinesFile(input.path) || /^\{.*\}\s*\n\s*\{/.test(start);
  const isKeyed = !lines && start.startsWith("{");
  if (!isKeyed && !/"\s*:\s*\{/.test(start)) return undefined;

  const sample = async (root?: string): Promise<[string | number, unknown][]> => {
    const entries: [string | number, unknown][] = [];
    for await (const entry of entriesOf(session, input.path, input, { lines, root })) {
      if (entries.push(entry) === SAMPLE_ENTRIES) break;
    }
    return entries;
  };
  const top = await sample();
  const lists = top.filter(([, value]) => Array.isArray(value) && value[0] instanceof JsonObject);
  const root = isKeyed && lists.length === 1 ? String(lists[0]?.[0]) : undefined;
  const entries = (root === undefined ? top : await sample(root)).map(([, entry]) => entry);
  if (!entries.every((entry) => entry instanceof JsonObject)) return undefined;

  const paths = new Map<string, string[]>();
  const visit = (value: unknown, path: string[]): void => {
    if (value instanceof JsonObject) for (const [key, inner] of value) visit(inner, [...path, key]);
    else if (value !== null && !isContainer(value)) paths.set(JSON.stringify(path), path);
  };
  for (const entry of entries) visit(entry, []);
  const layout = root === undefined ? (isKeyed ? { key: "key" } : {}) : { root };
  if (paths.size === 0) return undefined;
  return { layout: { ...layout, ...(lines && { lines }) }, paths: [...paths.values()] };
}
