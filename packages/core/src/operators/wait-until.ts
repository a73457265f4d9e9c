import { defineSensor, type Sensor } from "../dag/operator.ts";
import { refusal } from "../errors.ts";
import { type Duration, parseDuration } from "../time/duration.ts";
import { parseInstant } from "../time/instant.ts";

export interface WaitUntilOptions {
  /** Text is read in the DAG's time zone. Default: the end of the run's interval. */
  time?: Date | string;
  /** Added to `time`. */
  plus?: Duration;
}

/**
 * Done at a point in time, which is then its value.
 *
 * @example dag.add("settle", waitUntil, { plus: "2h" })
 */
export const waitUntil: Sensor<WaitUntilOptions, Date> = defineSensor<WaitUntilOptions, Date>({
  name: "waitUntil",
  async poke({ time, plus = "0s" }: WaitUntilOptions, ctx) {
    const from =
      typeof time === "string"
        ? parseInstant(time, ctx.timezone, "time")
        : Number(time ?? ctx.dataIntervalEnd);
    const due = new Date(from + parseDuration(plus, "plus"));
    if (Number.isNaN(due.getTime())) {
      throw refusal(
        "sensor/invalid-time",
        "The `time` of waitUntil is not a valid date.",
        'Give a Date, or text such as "2025-01-31 06:00".',
      );
    }
    return ctx.now() >= due ? { done: true, value: due } : { done: false, pokeAt: due };
  },
});
