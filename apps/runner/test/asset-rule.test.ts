// Random updates in random order, on the real scheduler, against a model that counts hour by hour.
import { anyOf, asset } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { postAssetUpdate } from "../src/actions/assets.ts";
import { createChance } from "./simulation/chance.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, tester, typedDate } from "./world.ts";

const HOUR = 3_600_000;
const HOURS = 24;
const hoursOf = ({ start, end }) =>
  Array.from({ length: end - start }, (_, index) => start + index);
const overlap = (a, b) => a.start < b.end && b.start < a.end;

/** The intervals of an input, in hours. They cover the first day and may reach past both ends. */
function gridOf({ uri, length, offset }) {
  const first = offset === 0 ? 0 : offset - length;
  return Array.from({ length: Math.ceil((HOURS - first) / length) }, (_, index) => ({
    uri,
    start: first + index * length,
    end: first + (index + 1) * length,
  }));
}

async function play(database, seed) {
  const chance = createChance(seed);
  const isAligned = seed % 2 === 0;
  const inputs = ["a", "b", "c"].slice(0, chance.between(2, 3)).map((name) => {
    const length = chance.pick(isAligned ? [2, 4, 12] : [3, 4, 5, 8]);
    return { uri: `test://${name}`, length, offset: isAligned ? 0 : chance.between(0, length - 1) };
  });
  const [a, ...others] = inputs.map(({ uri }) => asset(uri));
  const hasChoice = others.length > 1 && chance.odds(0.4);
  const alternatives = hasChoice ? inputs.slice(1).map((other) => [inputs[0], other]) : [inputs];
  const whenBusy = chance.pick(["queue", "queue", "merge"]);
  const world = await createWorld(database);
  const schedule = hasChoice ? [a, anyOf(...others)] : [a, ...others];
  await world.load(dagOf({ schedule, whenBusy, maxActiveRuns: chance.between(1, 3) }));

  const all = inputs.flatMap(gridOf);
  const updates = [
    ...all.filter(() => !isAligned || chance.odds(0.92)),
    ...all.filter(() => chance.odds(0.25)),
  ]
    .map((update) => ({ ...update, order: chance.between(0, 1e6) }))
    .sort((one, other) => one.order - other.order);
  const done = [];
  const holds = ({ uri }, span) =>
    hoursOf(span).every((hour) =>
      done.some((update) => update.uri === uri && hoursOf(update).includes(hour)),
    );
  const isComplete = (span) => alternatives.some((set) => set.every((input) => holds(input, span)));
  const runs = new Map();
  async function look(isHeld) {
    await world.settle(isHeld);
    const rows = await world.runs();
    for (const row of rows) {
      const run = {
        start: row.interval_start / HOUR,
        end: row.interval_end / HOUR,
        startedAt: row.started_at,
        state: row.state,
      };
      // A merged run may join stretches that different alternatives hold.
      const parts =
        whenBusy === "merge" ? hoursOf(run).map((start) => ({ start, end: start + 1 })) : [run];
      if (!runs.has(row.id))
        expect(parts.every(isComplete), "A run came before its inputs.").toBe(true);
      runs.set(row.id, run);
    }
    const open = [...runs.values()].filter(({ state }) => state !== "success");
    expect(
      open.filter((run) => open.some((other) => other !== run && overlap(run, other))),
    ).toEqual([]);
  }

  for (const update of updates) {
    world.pass("1s");
    const [start, end] = [update.start, update.end].map((hour) => typedDate(hour * HOUR));
    await postAssetUpdate(world.runner, tester, { uri: update.uri, start, end });
    done.push({ ...update, at: world.now() });
    if (chance.odds(0.1)) await world.pause(chance.odds(0.4));
    if (chance.odds(0.7)) await look(() => chance.odds(0.6));
  }
  await world.pause(false);
  await look();
  const made = [...runs.values()];

  // Past the ends of the day some input is missing, which may hold back the longest interval there.
  const coarsest = (set) => gridOf(set.toSorted((one, other) => other.length - one.length)[0]);
  for (const set of alternatives) {
    const due = isAligned
      ? coarsest(set).filter((span) => set.every((input) => holds(input, span)))
      : [{ start: 8, end: HOURS - 8 }];
    for (const hour of due.flatMap(hoursOf)) {
      const isOver = (span) => hoursOf(span).includes(hour);
      const own = done.filter(
        (update) => isOver(update) && set.some(({ uri }) => uri === update.uri),
      );
      const lastUpdate = Math.max(...own.map(({ at }) => at));
      expect(
        made.some((run) => isOver(run) && run.startedAt >= lastUpdate),
        `Hour ${hour} is stale.`,
      ).toBe(true);
    }
  }
  if (whenBusy === "merge" || hasChoice) return;
  for (const run of made) {
    const same = made.filter((other) => overlap(run, other));
    expect(
      same.every(({ start, end }) => start === run.start && end === run.end),
      "Runs overlap in part.",
    ).toBe(true);
    const touching = done.filter((update) => overlap(update, run));
    const repeats =
      touching.length - new Set(touching.map(({ uri, start }) => `${uri} ${start}`)).size;
    expect(same.length, "An interval ran with no new update.").toBeLessThanOrEqual(1 + repeats);
    if (isAligned)
      expect(coarsest(inputs)).toContainEqual(
        expect.objectContaining({ start: run.start, end: run.end }),
      );
  }
}

describe.each(databases)("on $name", (database) => {
  const seeds = Number(process.env.MILLRACE_TEST_SEEDS ?? 20);
  const count = database.name === "Postgres" ? Math.ceil(seeds / 10) : seeds;
  test.each(Array.from({ length: count }, (_, index) => index + 1))(
    "no interval runs early, twice or on stale inputs, with seed %i",
    (seed) => play(database, seed),
  );
});
