import { type MillraceError, refusal } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import { MONTH_NAMES, WEEKDAY_NAMES } from "../time/strftime.ts";

/** A cron expression with every field spelled out. */
export interface CronFields {
  /** Minutes since midnight, ascending. */
  readonly times: readonly number[];
  readonly everyHour: boolean;
  readonly months: readonly number[];
  /** Empty when both day fields are `*`. Otherwise a day needs to pass only one of these. */
  readonly dayRules: readonly DayRule[];
}

type DayRule = (date: { day: number; weekday: number; daysInMonth: number }) => boolean;

interface Field {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  /** Above `max` for Sunday, which is both 0 and 7. */
  readonly highest?: number;
  readonly names?: readonly string[];
}

const MINUTE: Field = { name: "minute", min: 0, max: 59 };
const HOUR: Field = { name: "hour", min: 0, max: 23 };
const DAY: Field = { name: "day of month", min: 1, max: 31 };
const MONTH: Field = { name: "month", min: 1, max: 12, names: MONTH_NAMES };
const WEEKDAY: Field = { name: "day of week", min: 0, max: 6, highest: 7, names: WEEKDAY_NAMES };

const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const PRESETS: Readonly<Record<string, string>> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
  "@quarterly": "0 0 1 */3 *",
  "@yearly": "0 0 1 1 *",
  "@annually": "0 0 1 1 *",
};

type Invalid = (problem: string, remedy?: string) => MillraceError;

export function expandPreset(expression: string): string {
  return (expression.startsWith("@") && PRESETS[expression]) || expression;
}

/** Reads Airflow's dialect of cron, and refuses an expression that would never fire. */
export function parseCron(expression: string): CronFields {
  const invalid: Invalid = (problem, remedy) =>
    refusal(
      "schedule/invalid-cron",
      `The schedule "${expression}" ${problem}`,
      remedy ??
        'Write minute, hour, day of month, month and day of week, such as "30 6 * * Mon-Fri", or a preset such as "@daily".',
    );
  const texts = expandPreset(expression).toLowerCase().split(/\s+/).filter(Boolean);
  if (texts.length === 1) {
    const suggestion = didYouMean(expression, ["@once", ...Object.keys(PRESETS)]);
    throw invalid(`is neither a cron expression nor a preset.${suggestion}`);
  }
  if (texts.length !== 5) throw invalid(`has ${texts.length} fields, and a cron has 5.`);

  const [minute = "", hour = "", day = "", month = "", weekday = ""] = texts;
  const minutes = listValues(minute, MINUTE, invalid);
  const hours = listValues(hour, HOUR, invalid);
  const months = listValues(month, MONTH, invalid);
  const dayRules = [
    ...restrictions(day).map((item) => dayOfMonthRule(item, invalid)),
    ...restrictions(weekday).map((item) => dayOfWeekRule(item, invalid)),
  ];
  if (restrictions(weekday).length === 0 && !someDayExists(months, dayRules)) {
    throw refusal(
      "schedule/never-fires",
      `The schedule "${expression}" never fires: none of its months has such a day.`,
      'Choose a day that exists, or "L" for the last day of the month.',
    );
  }
  const times = hours.flatMap((h) => minutes.map((m) => h * 60 + m));
  return { times, everyHour: hours.length === 24, months, dayRules };
}

function restrictions(text: string): string[] {
  return text === "*" || text === "?" ? [] : text.split(",");
}

function someDayExists(months: readonly number[], rules: readonly DayRule[]): boolean {
  const daysInMonth = Math.max(...months.map((month) => LONGEST_MONTHS[month - 1] ?? 0));
  const days = Array.from({ length: daysInMonth }, (_, index) => index + 1);
  return (
    rules.length === 0 ||
    rules.some((rule) => days.some((day) => rule({ day, weekday: 0, daysInMonth })))
  );
}

function dayOfMonthRule(item: string, invalid: Invalid): DayRule {
  if (item === "l") return (date) => date.day === date.daysInMonth;
  const days = rangeValues(item, DAY, invalid);
  return (date) => days.includes(date.day);
}

function dayOfWeekRule(item: string, invalid: Invalid): DayRule {
  const last = /^l(\w+)$|^(\w+)l$/.exec(item);
  if (last) {
    const weekday = singleValue(last[1] ?? last[2] ?? "", WEEKDAY, invalid) % 7;
    return (date) => date.weekday === weekday && date.day + 7 > date.daysInMonth;
  }
  const [, range = item, nth] = /^([^#]+)#(\d+)$/.exec(item) ?? [];
  const weekdays = rangeValues(range, WEEKDAY, invalid);
  if (nth === undefined) return (date) => weekdays.includes(date.weekday);
  if (Number(nth) < 1 || Number(nth) > 5) {
    throw invalid(`has "${item}", but the number after # must be 1 to 5.`);
  }
  return (date) => weekdays.includes(date.weekday) && Math.ceil(date.day / 7) === Number(nth);
}

function listValues(text: string, field: Field, invalid: Invalid): number[] {
  const values = text.split(",").flatMap((item) => rangeValues(item, field, invalid));
  return [...new Set(values)].sort((a, b) => a - b);
}

/** `*`, `a` or `a-b`, each with an optional `/step`. A range may wrap past the field's end. */
function rangeValues(item: string, field: Field, invalid: Invalid): number[] {
  const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(item);
  if (!match) throw invalid(`has "${item}" as its ${field.name}, which is not a value or a range.`);
  const [, first, last, stepText] = match;
  const size = field.max - field.min + 1;
  const step = Number(stepText ?? 1);
  if (step < 1 || step > size) {
    throw invalid(
      `has a step of ${step} in its ${field.name}, where a step is 1 to ${size}.`,
      'A step counts within its own field. For a longer period, write one such as { every: "90m" }.',
    );
  }
  const from = first === undefined ? field.min : singleValue(first, field, invalid);
  const openEnd = first === undefined || stepText !== undefined ? Math.max(from, field.max) : from;
  const to = last === undefined ? openEnd : singleValue(last, field, invalid);
  const values: number[] = [];
  for (let value = from; value <= (to < from ? to + size : to); value += step) {
    values.push(((value - field.min) % size) + field.min);
  }
  return values;
}

function singleValue(text: string, field: Field, invalid: Invalid): number {
  const { name, min, highest = field.max, names = [] } = field;
  const named = names.findIndex((full) =>
    [full, full.slice(0, 3)].some((spelling) => spelling.toLowerCase() === text),
  );
  if (named >= 0) return named + min;
  const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= highest) return value;
  const orName = names[1] ? ` or a name such as ${names[1].slice(0, 3)}` : "";
  throw invalid(`has "${text}" as its ${name}, which must be ${min} to ${highest}${orName}.`);
}
