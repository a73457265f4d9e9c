import { badValue } from "./errors.ts";
import { checkSize } from "./limits.ts";
import { print, repr } from "./print.ts";
import type { Arguments } from "./syntax.ts";
import { asNumber, isNumber, type Value, wrongKind } from "./values.ts";

const MAX_DECIMALS = 50;

interface Field {
  /** `=` puts the filling between a sign and its digits. */
  readonly align: "<" | ">" | "=";
  readonly fill: string;
  readonly width: number;
  readonly precision: string | undefined;
  readonly code: string;
  readonly showsPlus: boolean;
  readonly groupsDigits: boolean;
}

/** Python's `"%02d" % value`. */
export function percentFormat(format: string, values: readonly Value[]): string {
  let used = 0;
  const write = fieldWriter();
  const text = format.replace(
    /%([-+0]*)(\d*)(?:\.(\d+))?(.?)/gs,
    (written, flags: string, width: string, precision: string | undefined, code: string) => {
      if (written === "%%") return "%";
      const value = required(values[used++]);
      const isText = code === "s" || code === "r";
      const align = flags.includes("-") ? "<" : flags.includes("0") && !isText ? "=" : ">";
      // Only this kind of format takes a float for a whole number.
      const cuts = /[di]/.test(code) && typeof value === "number" && Number.isFinite(value);
      return write(cuts ? BigInt(Math.trunc(value)) : value, {
        align,
        fill: align === "=" ? "0" : " ",
        width: Number(width),
        precision,
        code,
        showsPlus: flags.includes("+") && !isText,
        groupsDigits: false,
      });
    },
  );
  if (used < values.length) throw mismatch();
  return text;
}

/** Python's `"{:02d}".format(value)`. */
export function braceFormat(format: string, { positional, named }: Arguments<Value>): string {
  let [used, isNumbered] = [0, false];
  const write = fieldWriter();
  return format.replace(/\{\{|\}\}|\{[^{}]*\}|[{}]/g, (written) => {
    if (written === "{{" || written === "}}") return written.charAt(0);
    const [, name, spec = ""] = /^\{(\w*)(?::(.*))?\}$/.exec(written) ?? [];
    if (name === undefined) throw unknownField(written);
    const value = required(
      /^\d*$/.test(name) ? positional[name ? Number(name) : used++] : named.get(name),
    );
    isNumbered ||= /^\d+$/.test(name);
    if (isNumbered && used > 0) {
      throw badValue("The format numbers some fields and not others.", "Number all, or none.");
    }
    return write(value, braceField(spec, value, written));
  });
}

function braceField(spec: string, value: Value, written: string): Field {
  const parts = /^([<>])?(\+)?(0)?(\d*)(,)?(?:\.(\d+))?([dfsx])?$/.exec(spec);
  if (!parts) throw unknownField(written);
  const [, align, plus, zero, width, comma, precision, code] = parts;
  const numeric = isNumber(value);
  if (numeric) {
    if (code === "s") throw wrongKind("text", value);
    if ((precision && !code) || (comma && (zero || code === "x"))) throw unknownField(written);
  } else if (spec && typeof value !== "string") {
    // Python reads the field as a date's format, takes True for 1, or fails.
    throw wrongKind("text or a number", value);
  } else if (plus || comma) {
    throw wrongKind("a number", value);
  }
  return {
    align: (align as "<" | ">" | undefined) ?? (!numeric ? "<" : zero ? "=" : ">"),
    fill: zero ?? " ",
    width: Number(width),
    precision,
    code: code ?? "s",
    showsPlus: plus !== undefined,
    groupsDigits: comma !== undefined,
  };
}

function fieldWriter(): (value: Value, field: Field) => string {
  let size = 0;
  return (value, field) => {
    let text = convert(value, field);
    size += Math.max(text.length, field.width);
    checkSize(size);
    if (field.groupsDigits) {
      text = text.replace(/\d+/, (digits) => BigInt(digits).toLocaleString("en-US"));
    }
    return pad(field.showsPlus && !text.startsWith("-") ? `+${text}` : text, field);
  };
}

function convert(value: Value, { code, precision }: Field): string {
  if (code === "s" || code === "r") {
    const text = code === "s" ? print(value) : repr(value);
    if (precision === undefined) return text;
    return Array.from(text.slice(0, 2 * Number(precision)))
      .slice(0, Number(precision))
      .join("");
  }
  if (code === "f") {
    const number = asNumber(value);
    return Number.isFinite(number) ? toFixed(number, Number(precision ?? 6)) : print(number);
  }
  if (!/^[dix]$/.test(code)) throw unknownField(`%${code}`);
  if (typeof value !== "bigint") throw wrongKind("an integer", value);
  if (precision !== undefined) throw unknownField(`%.${precision}${code}`);
  return value.toString(code === "x" ? 16 : 10);
}

/** As in Python, a width counts code points, and each of those is one or two of a string's units. */
function pad(
  text: string,
  { align, fill, width }: Pick<Field, "align" | "fill" | "width">,
): string {
  if (text.length >= 2 * width) return text;
  const filling = fill.repeat(Math.max(0, width - Array.from(text).length));
  if (align === "=") return text.replace(/^[-+]?/, (sign) => sign + filling);
  return align === "<" ? text + filling : filling + text;
}

export function zeroFill(text: string, width: number): string {
  checkSize(width);
  return pad(text, { align: "=", fill: "0", width });
}

/** An exact half goes to the even digit, as in Python. */
export function toFixed(number: number, decimals: number): string {
  if (decimals < 0 || decimals > MAX_DECIMALS) {
    throw badValue(`Cannot round to ${decimals} decimals.`, `Use 0 to ${MAX_DECIMALS}.`);
  }
  if (Object.is(number, -0)) return `-${number.toFixed(decimals)}`;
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

function required(value: Value | undefined): Value {
  if (value === undefined) throw mismatch();
  return value;
}

function mismatch(): Error {
  return badValue("The format and its values do not match.", "Give one value for each field.");
}

function unknownField(written: string): Error {
  return badValue(`The format has the unknown field "${written}".`, "Use s, d, f or x.");
}
