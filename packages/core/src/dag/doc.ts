/** Takes away the indent that a template literal has in its file, which Markdown would read as code. */
export function describeDoc(doc: string | undefined): string | null {
  const [first = "", ...rest] = (doc ?? "").split(/\r?\n/);
  const indent = rest.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    Infinity,
  );
  // Text that begins on the first line and at the margin, as from a file, has its indents by design.
  const isFromFile = first !== "" && doc?.endsWith("\n");
  return (
    [first, ...rest.map((line) => line.slice(isFromFile ? 0 : indent))].join("\n").trim() || null
  );
}
