import { brand, hiddenField } from "../../brand.ts";
import { createRef, type Input, type Ref } from "../../refs/ref.ts";
import type { Scalar } from "../../tables/columns.ts";
import { badValue } from "../language/errors.ts";
import { outlines } from "../language/outlines.ts";
import { print } from "../language/print.ts";
import { kindOf, type Value } from "../language/values.ts";
import { checkGiven, checkIsTag, compile, needsOfValues, rawParts, renderText } from "../tag.ts";
import { checkPlaces, toScript } from "./script.ts";

/** A script that holds only its author's text, and the values that it reads from the environment. */
export interface Shell {
  readonly [brand]: "shell";
  readonly script: string;
  readonly env: Readonly<Record<string, string>>;
}

const shellMark = hiddenField<true>("shell");

export function isShell(value: unknown): value is Shell {
  return shellMark.read(value) === true;
}

/**
 * A bash script in which each hole is the expansion of an environment variable, quoted to suit
 * where it stands, so it stays inside one word. A hole that quoting cannot protect (arithmetic, a
 * quoted here-document) is a load error. `$HOME` is the shell's, and so is `\${HOME}`.
 *
 * @example sh`gzip -- exports/{{ ds }}.csv ${file}`
 */
export function sh(text: TemplateStringsArray, ...values: Input<Scalar>[]): Ref<Shell> {
  checkIsTag("sh", text);
  const { body, needs } = compile(rawParts(text), { isSql: false });
  checkGiven(body, values);
  for (const outline of outlines(body)) checkPlaces(outline);
  return createRef({
    needs: [...needsOfValues(values), ...needs],
    async resolve(scope) {
      const pieces = await renderText(body, values, scope, printWord);
      return shellMark.attach<Shell>(toScript(pieces), true);
    },
  });
}

function printWord(value: Value): string {
  if (value !== null && !Array.isArray(value) && !(value instanceof Map)) return print(value);
  throw badValue(
    `The value is ${kindOf(value)}, which is no word of a command.`,
    value === null
      ? "Give it a fallback: {{ value or '' }}."
      : "Write one word per item with {% for %}, or one for all with `| join(',')` or `| tojson`.",
  );
}
