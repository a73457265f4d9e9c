import { refusal } from "../errors.ts";
import { type Need, refSourceOf } from "../refs/ref.ts";
import type { Scope } from "../refs/scope.ts";
import { check, type CheckOptions } from "./language/check.ts";
import { badSyntax, badValue, locating } from "./language/errors.ts";
import { checkSize } from "./language/limits.ts";
import { parse } from "./language/parse.ts";
import { render } from "./language/render.ts";
import type { Statement } from "./language/syntax.ts";
import type { Value } from "./language/values.ts";
import { HOLE, type Pieces, type TextHole } from "./pieces.ts";

export interface Template {
  readonly body: readonly Statement[];
  readonly needs: readonly Need[];
}

/** `parts` is the text around the `${…}` holes. */
export function compile(
  parts: readonly string[],
  options: CheckOptions & { file?: string },
): Template {
  if (parts.some((part) => part.includes(HOLE))) {
    throw badSyntax(
      `${options.file ?? "The template"} holds a NUL character.`,
      "Remove it. If this is a file, save it as UTF-8.",
    );
  }
  const source = parts.join(HOLE);
  checkSize(source.length);
  const body = parse(source, options.file);
  return { body, needs: check(body, options) };
}

export function checkIsTag(tag: string, text: TemplateStringsArray): void {
  if (Array.isArray(text) && Array.isArray(text.raw)) return;
  throw refusal(
    "template/not-a-tag",
    `${tag} was called as a function, where its text could hold anything.`,
    `Write ${tag}\`text \${value}\`, without parentheses.`,
  );
}

/** The text as it would stand in a file: a backslash escapes only a backtick and `${`. */
export function rawParts(text: TemplateStringsArray): string[] {
  return text.raw.map((part) =>
    part.replace(/\\(`|\$\{)|\\\\/g, (pair, kept?: string) => kept ?? pair),
  );
}

export function needsOfValues(values: readonly unknown[]): Need[] {
  return values.flatMap((value) => refSourceOf(value)?.needs ?? []);
}

export async function resolveValues(values: readonly unknown[], scope: Scope): Promise<unknown[]> {
  const resolved: unknown[] = [];
  for (const value of values) {
    const source = refSourceOf(value);
    resolved.push(source ? await source.resolve(scope) : value);
  }
  return resolved;
}

/** Renders a template whose holes become text. `print` writes the value of a `{{ expression }}`. */
export async function renderText(
  body: readonly Statement[],
  values: readonly unknown[],
  scope: Scope,
  print: (value: Value) => string,
): Promise<Pieces<TextHole>> {
  return render(body, { given: await resolveValues(values, scope) }, () => scope, {
    given: (value, label) => ({ label, text: printGiven(value) }),
    computed: (value, label) => ({ label, text: print(value) }),
  });
}

export function describeData(value: unknown): string {
  if (value == null || typeof value === "number") return String(value);
  if (value instanceof Date) return "an invalid Date";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** A `${value}` as text, the way JavaScript writes it in JSON. */
function printGiven(value: unknown): string {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  if (typeof value === "string") return value;
  if (typeof value === "boolean" || typeof value === "bigint" || Number.isFinite(value)) {
    return String(value);
  }
  throw badValue(
    `The value is ${describeData(value)}, not text, a number, a boolean or a date.`,
    "Pick a field with `.get(key)`, give a fallback with `.or(value)`, or convert it with `.pipe(fn)`.",
  );
}

/** Refuses at load the plain values that would fail when the task runs. */
export function checkGiven(body: readonly Statement[], values: readonly unknown[]): void {
  for (const statement of body) {
    if (statement.kind !== "output") continue;
    const { expression, label } = statement.value;
    if (expression.kind !== "given" || refSourceOf(values[expression.index])) continue;
    locating(label, () => printGiven(values[expression.index]));
  }
}
