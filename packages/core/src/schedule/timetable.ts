import { inspect } from "node:util";
import { type MillraceError, refusal } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import { type Duration, parseDuration } from "../time/duration.ts";
import { parseInstant } from "../time/instant.ts";
import { isTimezone } from "../time/zone.ts";
import { alternativesOf, parseCondition } from "./asset-condition.ts";
import { parseCron } from "./cron.ts";
import { parseDate } from "./dates.ts";
import type { ScheduleSpec, Timetable } from "./types.ts";

const MIN_PERIOD_MS = 1000;

/** Checks the schedule, zone and dates, because DAG files are not type-checked when they load. */
export function parseTimetable(config: {
  schedule?: unknown;
  timezone?: string;
  startDate?: string;
  endDate?: string;
  catchup?: boolean;
}): Timetable {
  const schedule = parseSchedule(config.schedule);
  const timezone = checkedTimezone(config.timezone ?? "UTC");
  const dateOf = (setting: "startDate" | "endDate") => {
    const text = config[setting];
    return text == null ? undefined : parseDate(text, { timezone }, setting);
  };
  const startDate = dateOf("startDate")?.start ?? null;
  const last = dateOf("endDate");
  // A bare date includes its whole day, and so the run whose `ds` it is.
  const endDate = last ? Math.max(last.start, last.end - 1) : null;
  if (startDate !== null && endDate !== null && endDate < startDate) {
    throw refusal(
      "schedule/end-before-start",
      `endDate (${config.endDate}) is before startDate (${config.startDate}).`,
      "Move endDate later, or leave it out.",
    );
  }
  const catchup = config.catchup ?? false;
  if (catchup && startDate === null) {
    throw refusal(
      "schedule/catchup-without-start",
      "catchup is on, but there is no startDate to catch up from.",
      'Add one, such as startDate: "2024-03-01", or leave catchup out.',
    );
  }
  const timetable = { schedule, timezone, startDate, endDate, catchup };
  if (schedule.kind !== "assets" || config.timezone != null) return timetable;
  const localDates = (["startDate", "endDate"] as const).filter((setting) => {
    const text = config[setting];
    // Only a date with an offset is the same instant in every zone.
    return (
      text != null &&
      parseInstant(text, "UTC", setting) !== parseInstant(text, "Etc/GMT-1", setting)
    );
  });
  return { ...timetable, followsInputs: { localDates } };
}

function checkedTimezone(name: unknown): string {
  if (typeof name === "string" && isTimezone(name)) return name;
  const suggestion = didYouMean(String(name), Intl.supportedValuesOf("timeZone"));
  throw refusal(
    "schedule/unknown-timezone",
    `timezone is ${inspect(name)}, which is not the name of a time zone.${suggestion}`,
    'Use an IANA name such as "Europe/Berlin", "America/New_York" or "UTC".',
  );
}

function parseSchedule(schedule: unknown): ScheduleSpec {
  if (schedule == null) return { kind: "none" };
  if (typeof schedule === "string") return parseText(schedule.trim().replace(/\s+/g, " "));
  if (typeof schedule === "object") {
    // Before the test for `every`, which arrays have as a method.
    if (Symbol.iterator in schedule)
      return parseAssets({ all: [...(schedule as Iterable<unknown>)] });
    if ("any" in schedule || "all" in schedule) return parseAssets(schedule);
    if ("every" in schedule && Object.keys(schedule).length === 1) {
      return parsePeriod(schedule.every as Duration);
    }
    if ("uri" in schedule) {
      throw invalidSchedule("is one asset, not a list.", "Write schedule: [asset].");
    }
  }
  throw invalidSchedule(
    `is ${inspect(schedule, { depth: 0 })}, which is not a schedule.`,
    'Give a cron such as "0 6 * * *", a preset such as "@daily", { every: "5m" } or a list of assets.',
  );
}

function parseText(text: string): ScheduleSpec {
  const period = /^(?:@?every )?([\d.]+ ?(?:ms|[smhd]))$/.exec(text)?.[1];
  if (period) {
    throw invalidSchedule(
      `is "${text}", which is a duration and not a cron.`,
      `Write schedule: { every: "${period.replace(" ", "")}" }.`,
    );
  }
  if (/^(none|null|manual|)$/i.test(text)) {
    throw invalidSchedule(`is the text "${text}".`, "For manual runs only, leave schedule out.");
  }
  const expression = text.startsWith("@") ? text.toLowerCase() : text;
  if (expression === "@once") return { kind: "once" };
  parseCron(expression);
  return { kind: "cron", expression };
}

function parsePeriod(every: Duration): ScheduleSpec {
  const ms = parseDuration(every, "schedule.every");
  if (ms < MIN_PERIOD_MS) {
    throw invalidSchedule(`is every ${every}, which is too often.`, 'Use "1s" or longer.');
  }
  return { kind: "every", ms };
}

function parseAssets(given: unknown): ScheduleSpec {
  const condition = parseCondition(given);
  // This refuses a condition with too many.
  alternativesOf(condition);
  return { kind: "assets", condition };
}

function invalidSchedule(problem: string, remedy: string): MillraceError {
  return refusal("schedule/invalid", `schedule ${problem}`, remedy);
}
