import { badValue } from "./errors.ts";
import { checkSize } from "./limits.ts";
import { print, repr } from "./print.ts";
import type { Arguments } from "./syntax.ts";
import { asNumber, isNumber, type Value, wrongKind } from "./values.ts";

const MAX_DECIMALS = 50;

interface Field {
  /** Any of: `-` to align left, `0` to fill with zeros, `+` for a sign, `,` to group digits. */
  readonly flags: string;
  readonly width: string;
  readonly precision: string | undefined;
  readonly code: string;
}

/** Python's `"%02d" % value`. */
export function percentFormat(format: string, values: readonly Value[]): string {
  let used = 0;
  const write = fieldWriter();
  const text = format.replace(
    /%([-+0]*)(\d*)(?:\.(\d+))?(.?)/gs,
    (written, flags: string, width: string, precision: string | undefined, code: string) =>
      written === "%%" ? "%" : write(values[used++], { flags, width, precision, code }),
  );
  if (used < values.length) throw mismatch();
  return text;
}

/** Python's `"{:02d}".format(value)`. */
export function braceFormat(format: string, { positional, named }: Arguments<Value>): string {
  let used = 0;
  const write = fieldWriter();
  return format.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (written, inside: string | undefined) => {
    if (inside === undefined) return written.charAt(0);
    const parts = /^(\w*)(?::([<>]?)(\+?0?)(\d*)(,?)(?:\.(\d+))?([dfsx]?))?$/.exec(inside);
    if (!parts) throw unknownField(written);
    const [, name = "", align, signs = "", width = "", comma = "", precision, code] = parts;
    const value = /^\d*$/.test(name) ? positional[name ? Number(name) : used++] : named.get(name);
    const left = align ? align === "<" : !isNumber(value);
    const flags = `${left ? "-" : ""}${signs}${comma}`;
    if (!code && precision && isNumber(value)) throw unknownField(written);
    return write(value, { flags, width, precision, code: code || "s" });
  });
}

function fieldWriter(): (value: Value | undefined, field: Field) => string {
  let size = 0;
  return (value, field) => {
    if (value === undefined) throw mismatch();
    const text = convert(value, field);
    size += Math.max(text.length, Number(field.width));
    checkSize(size);
    return decorate(text, isNumber(value), field);
  };
}

function convert(value: Value, { code, precision }: Field): string {
  if (code === "s" || code === "r") {
    return (code === "s" ? print(value) : repr(value)).slice(0, Number(precision ?? Infinity));
  }
  if (code === "f") return toFixed(asNumber(value), Number(precision ?? 6));
  if (!/^[dix]$/.test(code)) throw unknownField(`%${code}`);
  if (typeof value !== "bigint" && !Number.isFinite(value)) throw wrongKind("a number", value);
  if (precision !== undefined) throw unknownField(`%.${precision}${code}`);
  const whole = typeof value === "bigint" ? value : BigInt(Math.trunc(asNumber(value)));
  return whole.toString(code === "x" ? 16 : 10);
}

function decorate(plain: string, numeric: boolean, { flags, width }: Field): string {
  let text = plain;
  if (numeric && flags.includes(",")) {
    text = text.replace(/\d+/, (digits) => BigInt(digits).toLocaleString("en-US"));
  }
  if (numeric && flags.includes("+") && !text.startsWith("-")) text = `+${text}`;
  if (flags.includes("-")) return text.padEnd(Number(width));
  return numeric && flags.includes("0")
    ? zeroFill(text, Number(width))
    : text.padStart(Number(width));
}

export function zeroFill(text: string, width: number): string {
  checkSize(width);
  const sign = /^[-+]?/.exec(text)?.[0] ?? "";
  return sign + text.slice(sign.length).padStart(width - sign.length, "0");
}

/** An exact half goes to the even digit, as in Python. */
export function toFixed(number: number, decimals: number): string {
  if (decimals < 0 || decimals > MAX_DECIMALS) {
    throw badValue(`Cannot round to ${decimals} decimals.`, `Use 0 to ${MAX_DECIMALS}.`);
  }
  // From here on, JavaScript's own would give an exponent.
  if (Number.isFinite(number) && Math.abs(number) >= 1e21) {
    return BigInt(number) + (0).toFixed(decimals).slice(1);
  }
  // oxlint-disable-next-line oxc/number-arg-out-of-range -- JavaScript allows 100 digits.
  const exact = number.toFixed(100);
  const cut = exact.indexOf(".") + 1 + decimals;
  const down = exact.slice(0, cut).replace(/\.$/, "");
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(down) ? down : number.toFixed(decimals);
}

function mismatch(): Error {
  return badValue("The format and its values do not match.", "Give one value for each field.");
}

function unknownField(written: string): Error {
  return badValue(`The format has the unknown field "${written}".`, "Use s, d, f or x.");
}
