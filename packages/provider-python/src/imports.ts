// Finds imports without Python, which the machine that loads DAG files need not have. Finding too
// many does no harm, so text in strings and comments is not told from code.

export interface Import {
  /** The number of leading dots. */
  readonly level: number;
  /** The last part may be `*`, or a name in a module and not itself a module. */
  readonly parts: readonly string[];
}

const NAME = String.raw`[\p{ID_Continue}.]`;
const FROM = new RegExp(
  String.raw`\bfrom\b[ \t]*([. \t]*)(${NAME}*?)[ \t]*\bimport\b[ \t]*(\([^()]*\)|[^\n;]*)`,
  "gu",
);
const PLAIN = /(?:^|[;:])[ \t\f\uFEFF]*import[ \t]+([^\n;]*)/gm;
const BY_CALL = new RegExp(
  String.raw`\b(?:import_module|__import__)\(\s*["'](\.*)(${NAME}+)["']`,
  "gu",
);
const FIRST_NAME = new RegExp(String.raw`^[\s(]*(\*|${NAME}+)`, "u");

export function importsIn(source: string): Import[] {
  // A comment inside an import may hold brackets. One "#" in a string must not hide the code after it.
  const text = source.replace(/\\\r?\n/g, " ");
  return [text, text.replace(/#.*/g, "")].flatMap(scan);
}

function scan(text: string): Import[] {
  const found = (dots: string, ...names: string[]): Import => ({
    level: dots.replace(/[^.]/g, "").length,
    parts: names.flatMap((name) => name.split(".")).filter(Boolean),
  });
  const namesIn = (list: string): string[] =>
    list.split(",").flatMap((item) => FIRST_NAME.exec(item)?.[1] ?? []);
  return [
    ...[...text.matchAll(FROM)].flatMap(([, dots = "", module = "", list = ""]) =>
      namesIn(list).map((name) => found(dots, module, name)),
    ),
    ...[...text.matchAll(PLAIN)].flatMap(([, list = ""]) =>
      namesIn(list).map((name) => found("", name)),
    ),
    ...[...text.matchAll(BY_CALL)].map(([, dots = "", name = ""]) => found(dots, name)),
  ];
}
