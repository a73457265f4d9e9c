import type { TaskContext } from "../context/context.ts";
import { checkSensorOptions } from "../dag/check-settings.ts";
import type { OperatorSpec, SensorOptions } from "../dag/operator.ts";
import { refusal } from "../errors.ts";
import { formatDuration, parseDuration } from "../time/duration.ts";

const SHORTEST_PAUSE_MS = 10;

/** Pokes a sensor once, and returns its value or how long to wait. Giving up throws or skips. */
export async function pokeOnce(
  sensor: Extract<OperatorSpec, { poke: unknown }>,
  given: SensorOptions,
  ctx: TaskContext,
  waitingSince: number,
): Promise<{ value: unknown } | { delayMs: number }> {
  const {
    pokeEvery = sensor.pokeEvery ?? "1m",
    giveUpAfter = "7d",
    onGiveUp = "fail",
    ...options
  } = given;
  checkSensorOptions(given, `The sensor ${sensor.name}`);
  const everyMs = parseDuration(pokeEvery, "pokeEvery");
  const giveUpAfterMs = parseDuration(giveUpAfter, "giveUpAfter");

  const poke = await sensor.poke(options, ctx);
  const { done, pokeAt, notBefore }: { done?: unknown; pokeAt?: Date; notBefore?: Date } =
    Object(poke);
  if (
    typeof done !== "boolean" ||
    [pokeAt, notBefore].some((at) => Number.isNaN(Number(at ?? 0)))
  ) {
    throw refusal(
      "sensor/invalid-poke",
      `A poke of the sensor ${sensor.name} did not say whether it is done, or gave an invalid date.`,
      "Return { done: true, value }, { done: false } or { done: false, pokeAt: date }.",
    );
  }
  if (poke.done) return { value: poke.value };

  const now = ctx.now().getTime();
  const leftMs = waitingSince + giveUpAfterMs - now;
  if (leftMs > 0) {
    const wantedMs = pokeAt ? Number(pokeAt) - now : everyMs;
    const pauseMs = notBefore ? Number(notBefore) - now : 0;
    return {
      delayMs: Math.max(
        SHORTEST_PAUSE_MS,
        Math.ceil(Math.min(Math.max(wantedMs, pauseMs), leftMs)),
      ),
    };
  }

  const message = `The sensor ${sensor.name} gave up after ${formatDuration(giveUpAfterMs)}.`;
  if (onGiveUp === "skip") return ctx.skip(message);
  throw refusal(
    "sensor/gave-up",
    message,
    'Check what it waits for and clear the task, raise `giveUpAfter`, or set `onGiveUp: "skip"`.',
  );
}
