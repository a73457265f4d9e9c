import { formatMoment, timedelta, wallFields } from "./date-members.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue } from "./errors.ts";
import { pastLimit, templateLimits } from "./limits.ts";
import { print } from "./print.ts";
import { takes } from "./signature.ts";
import { strptime } from "./strptime.ts";
import { asInteger, asMoment, asText, Builtin, type Call, type Value } from "./values.ts";

export function functions(calls: Record<string, Call>): Record<string, () => Builtin> {
  return Object.fromEntries(
    Object.entries(calls).map(([name, call]) => [name, () => new Builtin(name, { call })]),
  );
}

export function macros(now: () => Moment): Builtin {
  const datetime = new Builtin("macros.datetime", {
    call: takes("year month day hour? minute? second? microsecond?", (...values) =>
      Moment.of(wallFields(values)),
    ),
    members: functions({
      strftime: takes("date format", (date, format) =>
        formatMoment(asMoment(date), asText(format)),
      ),
      strptime: takes("text format", (text, format) => strptime(asText(text), asText(format))),
      now: takes("", now),
    }),
  });
  const others = functions({
    timedelta: takes(
      "days? seconds? microseconds? milliseconds? minutes? hours? weeks?",
      timedelta,
    ),
    ds_add: takes("ds days", (ds = null, days) =>
      strptime(print(ds), "%Y-%m-%d")
        .plus(new Delta(asInteger(days), 0))
        .format("%F"),
    ),
    ds_format: takes("ds input_format output_format", (ds = null, input, output) =>
      formatMoment(strptime(print(ds), asText(input)), asText(output)),
    ),
  });
  return new Builtin("macros", { members: { datetime: () => datetime, ...others } });
}

export function range(): Builtin {
  const call = takes("start stop? step?", (first, second, third = 1n): Value[] => {
    const [start, stop] = second === undefined ? [0n, first] : [first, second];
    const [from, step] = [asInteger(start), asInteger(third)];
    if (step === 0) throw badValue("The step of a range is zero.", "Use another step.");
    const length = Math.max(0, Math.ceil((asInteger(stop) - from) / step));
    if (!(length <= templateLimits.rangeItems)) {
      throw pastLimit(templateLimits.rangeItems, "items in a range");
    }
    return Array.from({ length }, (_, index) => BigInt(from + index * step));
  });
  return new Builtin("range", { call });
}
