const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|(?<=[(,]\s*)\/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\n])+\/|[\p{ID_Continue}$]+|\|\||\?\?|\?\.|=>|[=!]==?|\S/gu;
const NAME = /^[\p{ID_Start}$_]/u;

/**
 * In `a || b` and `a ?? b`, JavaScript never builds `b`, so no run-time trace of the mistake is
 * left. This finds it in the callback's source: one of the two after something made from a column.
 */
export function shortCircuitIn(source: string): string | undefined {
  const tokens = (source.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
  const first = tokens[1] === "=>" ? 0 : tokens.indexOf("(") + 1;
  const parameters = tokens.slice(first, tokens[first] === "{" ? tokens.indexOf("}") : first + 1);
  const roots = new Set(parameters.filter((token) => NAME.test(token)));

  for (const [index, token] of tokens.entries()) {
    const isDeclaration = /^(const|let|var)$/.test(tokens[index - 2] ?? "");
    if (token === "=" && isDeclaration && roots.has(tokens[index + 1] ?? ""))
      roots.add(tokens[index - 1] ?? "");
    if ((token === "||" || token === "??") && roots.has(rootBefore(tokens, index))) return token;
  }
  return undefined;
}

/** The name that starts the chain of members and calls which ends just before `index`. */
function rootBefore(tokens: readonly string[], index: number): string {
  let depth = 0;
  for (let at = index - 1; at >= 0; at--) {
    const token = tokens[at] ?? "";
    if (token === ")" || token === "]") depth++;
    else if (token === "(" || token === "[") depth--;
    else if (depth === 0 && token !== "." && tokens[at - 1] !== ".") {
      if (NAME.test(token) && token !== "return") return token;
      return tokens[at + 1] === "(" ? (tokens[at + 2] ?? "") : "";
    }
  }
  return "";
}
