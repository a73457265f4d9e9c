import { refusal } from "@millrace/core";
import { parseInstant, unknownTask } from "@millrace/core/engine";
import { InvalidArgumentError, Option } from "commander";
import type { Version } from "../store/queries/versions.ts";

export function wholeNumber(
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      most === Number.MAX_SAFE_INTEGER
        ? `Give a whole number of ${least} or more.`
        : `Give a whole number from ${least} to ${most}.`,
    );
  };
}

/** The parser's own message is left out, since it quotes the text, which may be secret. */
export function parseJsonInput(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const place = position ? ` (line ${text.slice(0, Number(position)).split("\n").length})` : "";
    throw refusal(
      "cli/invalid-json",
      `${subject} is not valid JSON${place}.`,
      `Put keys and text in double quotes, and on a command line the whole in single ones: '{"city": "Seoul"}'.`,
    );
  }
}

export function parseConf(text: string | undefined): unknown {
  return text === undefined ? undefined : parseJsonInput(text, "The conf");
}

/** In the DAG's time zone, unless it has an offset. */
export function parseDate(text: string, version: Version, subject: string): number;
export function parseDate(
  text: string | undefined,
  version: Version,
  subject: string,
): number | undefined;
export function parseDate(
  text: string | undefined,
  { manifest }: Version,
  subject: string,
): number | undefined {
  return text === undefined ? undefined : parseInstant(text, manifest.timetable.timezone, subject);
}

export function parsePattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch (error) {
    throw refusal(
      "cli/invalid-pattern",
      `${(error as Error).message}.`,
      'Give an id, or a regular expression such as "^load_.*".',
    );
  }
}

/** The task with exactly this id, or else all that the pattern finds. */
export function matchTasks({ manifest, graph }: Version, pattern: string): string[] {
  if (graph.tasks.has(pattern)) return [pattern];
  const expression = parsePattern(pattern);
  const matching = [...graph.tasks.keys()].filter((taskId) => expression.test(taskId));
  if (matching.length === 0) throw unknownTask(manifest.id, pattern, graph.tasks.keys());
  return matching;
}

export function mapIndexOption(): Option {
  return new Option("--map-index <index>", "one item of a mapped task").argParser(wholeNumber(-1));
}
