import { type MillraceError, refusal } from "@millrace/core";
import { show } from "../cells/values.ts";

const MAX_DEPTH = 500;

/** `JSON.parse` would round it. */
export class JsonNumber {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

/** `JSON.parse` would move keys that look like numbers to the front. */
export class JsonObject extends Map<string, unknown> {
  line = 0;
}

/** Comments and trailing commas, which people leave in files they edit, change no value. */
export async function jsonParser(
  path: string,
): Promise<(text: string, firstLine: number) => unknown> {
  const { visit, printParseErrorCode } = await import("jsonc-parser");
  return (text, firstLine) => {
    const bad = (line: number, problem: string): MillraceError =>
      refusal(
        "transform/bad-json",
        `${path}, line ${firstLine + line}: ${problem}.`,
        "Mend the JSON there. If the file has a document on each line, pass lines: true.",
      );
    const top: unknown[] = [];
    const open: (JsonObject | unknown[])[] = [top];
    let key = "";
    const add = (value: unknown): void => {
      const parent = open.at(-1);
      if (Array.isArray(parent)) parent.push(value);
      else parent?.set(key, value);
    };
    const begin = (container: JsonObject | unknown[], line: number): void => {
      add(container);
      if (open.push(container) > MAX_DEPTH)
        throw bad(line, `it nests deeper than ${MAX_DEPTH} levels`);
    };
    visit(
      text,
      {
        onObjectBegin: (_at, _length, line) =>
          begin(Object.assign(new JsonObject(), { line: firstLine + line }), line),
        onArrayBegin: (_at, _length, line) => begin([], line),
        onObjectEnd: () => void open.pop(),
        onArrayEnd: () => void open.pop(),
        onObjectProperty: (name, _at, _length, line) => {
          if ((open.at(-1) as JsonObject).has(name))
            throw bad(line, `the key ${show(name)} comes twice`);
          key = name;
        },
        onLiteralValue: (value, at, length) =>
          add(typeof value === "number" ? new JsonNumber(text.slice(at, at + length)) : value),
        onError: (code, _at, _length, line, column) => {
          const words = printParseErrorCode(code)
            .replace(/(?<=.)(?=[A-Z])/g, " ")
            .toLowerCase();
          throw bad(line, `it is not valid JSON (${words} at character ${column + 1})`);
        },
      },
      { allowTrailingComma: true },
    );
    return top[0];
  };
}

/** The members of an object or array, whether parsed here or given as data. */
export function membersOf(value: unknown): Iterable<[string | number, unknown]> | undefined {
  if (value instanceof Map || Array.isArray(value)) return value.entries();
  return isContainer(value) ? Object.entries(value) : undefined;
}

export function isContainer(value: unknown): value is object {
  return (
    typeof value === "object" &&
    value !== null &&
    !(value instanceof JsonNumber || value instanceof Date)
  );
}

export function memberOf(container: object, key: string): unknown {
  if (container instanceof Map) return container.get(key);
  return Object.hasOwn(container, key) ? (container as Record<string, unknown>)[key] : undefined;
}
