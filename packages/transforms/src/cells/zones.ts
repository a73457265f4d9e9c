import { refusal } from "@millrace/core";
import { bind, quote } from "../engine/sql.ts";

export interface ZoneOptions {
  /** The zone of times that carry no offset, such as "Asia/Seoul". UTC by default. */
  timezone?: string;
  /** Which of the two is meant by a time that comes twice when clocks go back. */
  repeatedHour?: "earlier" | "later";
}

export function isUtc(timezone: string | undefined): timezone is "UTC" | undefined {
  return timezone === undefined || timezone === "UTC";
}

function zoneName(timezone: string): string {
  try {
    // "CST" and "IST" each stand for several zones, and an offset is not a zone.
    if (!/\/|^(UTC|GMT)$/i.test(timezone)) throw new RangeError();
    return quote(new Intl.DateTimeFormat("en", { timeZone: timezone }).resolvedOptions().timeZone);
  } catch {
    throw refusal(
      "transform/unknown-timezone",
      `"${timezone}" is not the name of a time zone.`,
      'Use an IANA name, such as "America/Denver", or "UTC".',
    );
  }
}

export function fromInstant(sql: string): string {
  return `make_timestamp(epoch_us(${sql}))`;
}

export function toInstant(sql: string): string {
  return `make_timestamptz(epoch_us(${sql}))`;
}

/** What the clocks of a zone show at a UTC time. */
export function toLocal(sql: string, timezone: string | undefined): string {
  return isUtc(timezone) ? sql : `timezone(${zoneName(timezone)}, ${toInstant(sql)})`;
}

/** A skipped time moves forward, and a repeated one is the later. */
export function fromLocalLeniently(sql: string, timezone: string | undefined): string {
  return isUtc(timezone) ? sql : fromInstant(`timezone(${zoneName(timezone)}, ${sql})`);
}

/** The first instant of a day. Havana and the Azores have midnight twice when clocks go back. */
export function fromMidnight(sql: string, timezone: string | undefined): string {
  if (isUtc(timezone)) return sql;
  const justBefore = fromLocalLeniently(`${sql} - interval 1 microsecond`, timezone);
  return `least(${fromLocalLeniently(sql, timezone)}, ${justBefore} + interval 1 microsecond)`;
}

/** Null for a time that the zone's clocks skip, or show twice with nothing to say which. */
export function fromLocal(sql: string, { timezone, repeatedHour }: ZoneOptions): string {
  if (isUtc(timezone)) return sql;
  return bind(
    sql,
    (local) => {
      const later = fromLocalLeniently(local, timezone);
      const dayBefore = fromLocalLeniently(`${local} - interval 1 day`, timezone);
      const earlier = `(${dayBefore} + interval 1 day)`;
      const chosen = repeatedHour ? { earlier, later }[repeatedHour] : "null";
      return `case when ${toLocal(later, timezone)} <> ${local} then null
        when ${earlier} < ${later} and ${toLocal(earlier, timezone)} = ${local} then ${chosen}
        else ${later} end`;
    },
    "clock",
  );
}

export function zoneAdvice({ timezone }: ZoneOptions): string {
  if (isUtc(timezone)) return "";
  return ` A time that ${timezone} skips is refused, and one that it has twice needs repeatedHour: "earlier" or "later".`;
}
