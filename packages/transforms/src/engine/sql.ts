/** Text as an SQL value. The parser ends a statement at a NUL, so that one is spelt out. */
export function quote(text: string): string {
  const parts = text.split("\0").map((part) => `'${part.replaceAll("'", "''")}'`);
  return parts.length === 1 ? parts.join("") : `(${parts.join(" || chr(0) || ")})`;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** DuckDB takes every path for a pattern, and would read `a[1].csv` from `a1.csv`. */
export function exactPath(path: string): string {
  return quote(path.replace(/[[*?]/g, "[$&]"));
}

/** Lets `body` use a value many times while it is written and computed once. */
export function bind(sql: string, body: (value: string) => string, name = "v"): string {
  if (/^[\w.]+$/.test(sql)) return `(${body(sql)})`;
  return `list_transform([${sql}], lambda ${name}: ${body(name)})[1]`;
}

export function matches(sql: string, pattern: string): string {
  return `regexp_full_match(${sql}, ${quote(pattern)})`;
}

export function substitute(sql: string, pattern: string, replacement: string): string {
  return `regexp_replace(${sql}, ${quote(pattern)}, ${quote(replacement)}, 'g')`;
}

/** Also takes off tabs and the no-break spaces of text copied from a page. */
export function trimmed(sql: string): string {
  return `trim(${sql}, ${quote(" \t\r\n\u00a0\u202f\u3000")})`;
}

export function anyOf(conditions: readonly string[]): string {
  return conditions.length === 0 ? "false" : `(${conditions.join(" or ")})`;
}

export function allOf(conditions: readonly string[]): string {
  return conditions.length === 0 ? "true" : `(${conditions.join(" and ")})`;
}
