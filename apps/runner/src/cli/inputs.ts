import { refusal } from "@millrace/core";
import { InvalidArgumentError, Option } from "commander";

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

export function typedDate(
  text: string | undefined,
  field: string,
): { text: string; field: string } | undefined {
  return text === undefined ? undefined : { text, field };
}

export function mapIndexOption(): Option {
  return new Option("--map-index <index>", "one item of a mapped task").argParser(wholeNumber(-1));
}
