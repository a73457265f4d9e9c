import { refusal } from "@millrace/core";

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
