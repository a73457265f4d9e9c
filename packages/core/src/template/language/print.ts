import { compare } from "./compare.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue } from "./errors.ts";
import { checkSize } from "./limits.ts";
import { Builtin, kindOf, sizeOf, type Value } from "./values.ts";

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** As Python's `str`. */
export function print(value: Value): string {
  if (typeof value === "string") return value;
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return printFloat(value);
  if (typeof value === "bigint" || value instanceof Moment || value instanceof Delta) {
    return value.toString();
  }
  checkSize(sizeOf(value));
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (value instanceof Map) {
    return `{${[...value].map(([key, item]) => `${repr(key)}: ${repr(item)}`).join(", ")}}`;
  }
  throw badValue(
    `Cannot print ${kindOf(value)}.`,
    value instanceof Builtin
      ? "Call it with (), or name one of its members."
      : "Turn it into text in a task, or with `.pipe` on its handle.",
  );
}

export function repr(value: Value): string {
  if (typeof value !== "string") return print(value);
  const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
  const escaped = value.replace(/(?! )[\\'"\p{C}\p{Z}]/gu, (character) => {
    if (character === quote || character === "\\") return `\\${character}`;
    if (character === "'" || character === '"') return character;
    if (character.length > 1) return `\\U${hex(character, 8)}`;
    if (character > "\xff") return `\\u${hex(character, 4)}`;
    return ESCAPES[character] ?? `\\x${hex(character, 2)}`;
  });
  return quote + escaped + quote;
}

function hex(character: string, width: number): string {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(width, "0");
}

function printFloat(float: number): string {
  if (Number.isNaN(float)) return "nan";
  if (!Number.isFinite(float)) return float > 0 ? "inf" : "-inf";
  if (Object.is(float, -0)) return "-0.0";
  const size = Math.abs(float);
  if (size >= 1e16 || (size < 1e-4 && size > 0)) {
    return float.toExponential().replace(/(?<=e[-+])\d$/, "0$&");
  }
  return Number.isInteger(float) ? `${float}.0` : String(float);
}

/** As Jinja's `tojson`: keys are sorted, and the text is ASCII with no <, >, & or '. */
export function toJson(value: Value, indent?: number, depth = 0): string {
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "bigint" || typeof value === "number") return print(value);
  if (!(Array.isArray(value) || value instanceof Map)) {
    const text = JSON.stringify(value instanceof Moment ? value.iso() : print(value));
    return text.replace(/[<>&'\x80-\uffff]/g, (character) => `\\u${hex(character, 4)}`);
  }
  const nested = (member: Value): string => toJson(member, indent, depth + 1);
  const keyText = (key: Value): string => nested(typeof key === "string" ? key : nested(key));
  const members = Array.isArray(value)
    ? value.map(nested)
    : [...value]
        .sort(([a], [b]) => compare(a, b))
        .map(([key, member]) => `${keyText(key)}: ${nested(member)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  if (indent === undefined || members.length === 0) return `${open}${members.join(", ")}${close}`;
  checkSize(members.reduce((size, member) => size + member.length + indent * (depth + 1), 0));
  const line = (level: number): string => `\n${" ".repeat(Math.max(0, indent) * level)}`;
  return `${open}${line(depth + 1)}${members.join(`,${line(depth + 1)}`)}${line(depth)}${close}`;
}
