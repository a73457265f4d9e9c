import { typeName } from "../cells/types.ts";
import { escaped } from "../cells/values.ts";
import type { Suggestion } from "./suggest-types.ts";

/** As source code. Control characters are escaped, since this is printed to a terminal. */
function source(value: unknown): string {
  return escapeControls(JSON.stringify(value));
}

function escapeControls(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, escaped);
}

function keyOf(name: string): string {
  if (name === "__proto__") return `[${source(name)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : source(name);
}

export function commentsOn(doubts: readonly string[]): string {
  return doubts.map((doubt) => `// Unsure: ${escapeControls(doubt)}\n`).join("");
}

/** The call that reads the file. `paths` gives each column's place in nested JSON. */
export function declarationOf(
  reader: string,
  options: object,
  columns: readonly Suggestion[],
  paths?: ReadonlyMap<string, string | readonly string[]>,
): string {
  const settings = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `  ${name}: ${source(value)},`);
  const fields = columns.map(({ name, type, note }) => {
    const at = paths?.get(name);
    const value = paths
      ? `{ ${at === name ? "" : `at: ${source(at)}, `}type: "${typeName(type)}" }`
      : `"${typeName(type)}"`;
    return `    ${keyOf(name)}: ${value},${note ? ` // ${escapeControls(note)}` : ""}`;
  });
  return [`${reader}({`, ...settings, "  columns: {", ...fields, "  },", "})"].join("\n");
}
