import { compare, contains, equals } from "./compare.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue } from "./errors.ts";
import { percentFormat } from "./format.ts";
import { checkSize, pastLimit, templateLimits } from "./limits.ts";
import { print } from "./print.ts";
import { isNumber, kindOf, sizeOf, type Value, wrongKind } from "./values.ts";

export function negate(value: Value): Value {
  if (isNumber(value)) return -value;
  if (value instanceof Delta) return value.times(-1);
  throw wrongKind("a number", value);
}

export function operate(operator: string, left: Value, right: Value): Value {
  switch (operator) {
    case "==":
      return equals(left, right);
    case "!=":
      return !equals(left, right);
    case "<":
      return compare(left, right) < 0;
    case "<=":
      return compare(left, right) <= 0;
    case ">":
      return compare(left, right) > 0;
    case ">=":
      return compare(left, right) >= 0;
    case "in":
      return contains(right, left);
    case "~":
      return print(left) + print(right);
  }
  const result =
    isNumber(left) && isNumber(right)
      ? onNumbers(operator, left, right)
      : (onSequences(operator, left, right) ?? onDates(operator, left, right));
  if (result !== undefined) return result;
  throw badValue(`Cannot apply ${operator} to ${kindOf(left)} and ${kindOf(right)}.`);
}

function onNumbers(operator: string, left: bigint | number, right: bigint | number): Value {
  const [a, b] = [Number(left), Number(right)];
  if (b === 0 && ["/", "//", "%"].includes(operator)) {
    throw badValue("Division by zero.", "Check the divisor first, with `if`.");
  }
  const isWhole = operator !== "/" && !(operator === "**" && b < 0);
  if (typeof left === "bigint" && typeof right === "bigint" && isWhole) {
    return onIntegers(operator, left, right);
  }
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (operator === "/") return a / b;
  if (operator === "**") return a ** b;
  const remainder = a % b !== 0 && a < 0 !== b < 0 ? (a % b) + b : a % b;
  // A zero takes its sign from the divisor, or from the exact quotient.
  if (operator === "%") return remainder === 0 ? zeroLike(b) : remainder;
  const quotient = Math.round((a - remainder) / b);
  return quotient === 0 ? zeroLike(a / b) : quotient;
}

function zeroLike(signed: number): number {
  return signed < 0 || Object.is(signed, -0) ? -0 : 0;
}

export function checkDigits(digits: number): void {
  if (digits > templateLimits.integerDigits) {
    throw pastLimit(templateLimits.integerDigits, "digits in an integer");
  }
}

function onIntegers(operator: string, a: bigint, b: bigint): bigint {
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") {
    checkDigits(String(a).length + String(b).length - 1);
    return a * b;
  }
  if (operator === "**") {
    checkDigits(Math.log10(Math.abs(Number(a))) * Number(b));
    return a ** b;
  }
  const remainder = ((a % b) + b) % b;
  return operator === "%" ? remainder : (a - remainder) / b;
}

function onSequences(operator: string, left: Value, right: Value): Value | undefined {
  if (operator === "%" && typeof left === "string") {
    return percentFormat(left, Array.isArray(right) ? right : [right]);
  }
  if (operator === "+" && typeof left === "string" && typeof right === "string")
    return left + right;
  if (operator === "+" && Array.isArray(left) && Array.isArray(right)) return left.concat(right);
  const [times, repeated] = typeof left === "bigint" ? [left, right] : [right, left];
  if (operator !== "*" || typeof times !== "bigint") return undefined;
  if (!(typeof repeated === "string" || Array.isArray(repeated))) return undefined;
  const count = repeated.length === 0 ? 0 : Math.max(0, Number(times));
  checkSize(sizeOf(repeated) * count);
  if (typeof repeated === "string") return repeated.repeat(count);
  return Array.from(
    { length: repeated.length * count },
    (_, i) => repeated[i % repeated.length] ?? null,
  );
}

function onDates(operator: string, left: Value, right: Value): Value | undefined {
  if (operator === "-" && left instanceof Moment && right instanceof Moment) {
    return kindOf(left) === kindOf(right) ? new Delta(0, left.ms - right.ms) : undefined;
  }
  if (right instanceof Delta && (operator === "+" || operator === "-")) {
    // A date drops the hours before the sign is applied, so an hour less is still the same day.
    const size = left instanceof Moment && left.dateOnly ? new Delta(right.days, 0) : right;
    const delta = size.times(operator === "+" ? 1 : -1);
    if (left instanceof Moment) return left.plus(delta);
    if (!(left instanceof Delta)) return undefined;
    return new Delta(left.calendarDays + delta.calendarDays, left.elapsedMs + delta.elapsedMs);
  }
  if (operator === "*" && isNumber(left) && right instanceof Delta)
    return right.times(Number(left));
  if (!(left instanceof Delta)) return undefined;
  if (operator === "+" && right instanceof Moment) return right.plus(left);
  if (operator === "*" && isNumber(right)) return left.times(Number(right));
  if (operator === "/" && isNumber(right)) return left.times(1 / Number(right));
  return undefined;
}
