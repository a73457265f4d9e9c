import { isDeepStrictEqual } from "node:util";
import type { Answer } from "./drive.ts";

/** The values of these XComs say when the task ran, so only their presence is compared. */
const BY_THE_CLOCK =
  /^(print_date\w*|get_file_stats) return_value$| (trigger_run_id|processed_at)$/;
const CLOCK_FIELDS = /^(processed_at|responded_at)$/;
/** Airflow makes these lists from sets, whose order changes from process to process. */
const UNORDERED_FIELDS = /^(followed|skipped)$/;
const SERVER = /http:\/\/(127\.0\.0\.1|localhost):\d+/g;
const RUN_ID_BY_THE_CLOCK = /manual__[\dT:-]+\.\d+/g;

function comparable(value: unknown, home: string): unknown {
  const text = JSON.stringify(value, (key, member: unknown) => {
    if (CLOCK_FIELDS.test(key)) return "(time)";
    return UNORDERED_FIELDS.test(key) && Array.isArray(member) ? member.map(String).sort() : member;
  });
  return JSON.parse(
    text
      .replaceAll(home, "(home)")
      .replace(SERVER, "(server)")
      .replace(RUN_ID_BY_THE_CLOCK, "(run)"),
  );
}

/** Lists each way in which two answers differ. `home` is the temporary folder in which each ran. */
export function differences(
  airflow: Answer & { home: string },
  millrace: Answer & { home: string },
): string[] {
  const flat = ({ state, tasks, xcoms, home }: typeof airflow): Map<string, unknown> =>
    new Map<string, unknown>([
      ["the run", state],
      ...Object.entries(tasks).map(([name, task]) => [`task ${name}`, task] as const),
      ...Object.entries(xcoms).map(
        ([name, value]) =>
          [`XCom ${name}`, BY_THE_CLOCK.test(name) ? "(set)" : comparable(value, home)] as const,
      ),
    ]);
  const [theirs, ours] = [flat(airflow), flat(millrace)];
  const shown = (value: unknown): string => JSON.stringify(value) ?? "absent";
  return [...new Set([...theirs.keys(), ...ours.keys()])]
    .filter((name) => !isDeepStrictEqual(theirs.get(name), ours.get(name)))
    .map(
      (name) =>
        `${name} is ${shown(theirs.get(name))} in Airflow, and ${shown(ours.get(name))} here`,
    );
}
