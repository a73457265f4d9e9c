import { expandFormat } from "../cells/date-formats.ts";
import { TIMES } from "../cells/types.ts";
import { fromLocalLeniently, fromMidnight, isUtc, toLocal } from "../cells/zones.ts";
import { bind, quote } from "../engine/sql.ts";
import { badOption, checkOptions, oneOf } from "../plan/options.ts";
import { type Operation, ofKind, result, type Scope, unify, type Value } from "./scope.ts";

export interface InZone {
  /** Whose clocks and calendar to use for a timestamp. UTC by default. */
  timezone?: string;
}

const CALENDAR_UNITS = ["year", "quarter", "month", "week", "day"] as const;
const UNITS = [...CALENDAR_UNITS, "hour", "minute", "second"] as const;
export type TimeUnit = (typeof UNITS)[number];

const PARTS = {
  year: "year",
  quarter: "quarter",
  month: "month",
  day: "day",
  hour: "hour",
  minute: "minute",
  second: "second",
  weekday: "isodow",
  dayOfYear: "doy",
  isoWeek: "week",
  isoYear: "isoyear",
} as const;
export type TimePart = keyof typeof PARTS;

const SECONDS = { week: 604_800, day: 86_400, hour: 3600, minute: 60, second: 1 } as const;
export type FixedUnit = keyof typeof SECONDS;

/** A date is a day on the calendar, in no zone. */
function zoneOf(scope: Scope, self: Value, options: InZone | undefined): string | undefined {
  checkOptions(scope.method, options, { timezone: null });
  return ofKind(scope, self, TIMES).type.kind === "date" ? undefined : options?.timezone;
}

function unitOf(self: Value, unit: TimeUnit): TimeUnit {
  return oneOf("The unit", unit, self.type.kind === "date" ? CALENDAR_UNITS : UNITS);
}

/** Calendar units follow the zone's clocks. Shorter ones are spans of time, which clocks do not change. */
function isOnCalendar(unit: TimeUnit): boolean {
  return CALENDAR_UNITS.some((calendar) => calendar === unit);
}

export const TIME = {
  truncate(scope, self, unit: TimeUnit, options?: InZone) {
    const zone = zoneOf(scope, self, options);
    const start = (local: string): string => `date_trunc('${unitOf(self, unit)}', ${local})`;
    const sql = bind(self.sql, (time) => {
      const local = toLocal(time, zone);
      return isOnCalendar(unit) || isUtc(zone)
        ? fromMidnight(start(local), zone)
        : `${time} - (${local} - ${start(local)})`;
    });
    return result(`cast(${sql} as ${self.type.kind})`, self.type, self);
  },
  part(scope, self, part: TimePart, options?: InZone) {
    const name = PARTS[oneOf("The part", part, Object.keys(PARTS) as TimePart[])];
    return result(
      `date_part('${name}', ${toLocal(self.sql, zoneOf(scope, self, options))})::bigint`,
      "int",
      self,
    );
  },
  format(scope, self, format: string, options?: InZone) {
    const zone = zoneOf(scope, self, options);
    const expanded = expandFormat(format);
    if (!isUtc(zone) && expanded.includes("%z")) {
      throw badOption("The format, with a timezone,", format, "one without %z");
    }
    return result(`strftime(${toLocal(self.sql, zone)}, ${quote(expanded)})`, "text", self);
  },
  toDate: (scope, self, options?: InZone) =>
    result(`cast(${toLocal(self.sql, zoneOf(scope, self, options))} as date)`, "date", self),
  add(scope, self, amount: unknown, unit: TimeUnit, options?: InZone) {
    const asked = zoneOf(scope, self, options);
    const zone = isOnCalendar(unitOf(self, unit)) ? asked : undefined;
    const count = ofKind(scope, scope.compile(amount), ["int"]);
    const moved = fromLocalLeniently(
      `${toLocal(self.sql, zone)} + interval 1 ${unit} * ${count.sql}`,
      zone,
    );
    // By way of the clocks, the first of a repeated hour would become the second.
    const time = isUtc(zone) ? moved : `if(${count.sql} = 0, ${self.sql}, ${moved})`;
    return result(`cast(${time} as ${self.type.kind})`, self.type, self, count);
  },
  since(scope, self, earlier: unknown, unit: FixedUnit) {
    const other = scope.compile(earlier);
    const [a, b] = unify(scope, [ofKind(scope, self, TIMES), other]).sqls;
    const seconds = SECONDS[oneOf("The unit", unit, Object.keys(SECONDS) as FixedUnit[])];
    return result(`(epoch_us(${a}) - epoch_us(${b})) / ${seconds * 1e6}`, "float", self, other);
  },
} satisfies Record<string, Operation>;
