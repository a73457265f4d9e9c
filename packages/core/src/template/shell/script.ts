import { refusal } from "../../errors.ts";
import { type Hole, HOLE, markHoles, type Pieces, type TextHole } from "../pieces.ts";
import { type Findings, type Place, type Quoting } from "./findings.ts";
import { hazards } from "./hazards.ts";
import { scanScript } from "./scan.ts";

/** Linux allows 128 KiB for one variable, its name included. */
const MAX_VALUE_BYTES = 128_000;

const EXPANSIONS: Record<Quoting, (name: string) => string> = {
  bare: (name) => `"\${${name}}"`,
  double: (name) => `\${${name}}`,
  single: (name) => `'"\${${name}}"'`,
  ansi: (name) => `'"\${${name}}"$'`,
};

export function checkPlaces(pieces: Pieces<Hole>): Findings {
  const { text, holes } = markHoles(pieces);
  const findings = scanScript(text);
  for (const [index, { label }] of holes.entries()) {
    const hazard = findings.places[index]?.hazard;
    if (!hazard) continue;
    const { where, remedy } = hazards[hazard];
    throw refusal(
      "shell/unsafe-hole",
      `${label} stands ${where}, where quoting cannot keep a value as data.`,
      remedy,
    );
  }
  return findings;
}

export function toScript(pieces: Pieces<TextHole>): {
  script: string;
  env: Record<string, string>;
} {
  const { text, holes } = markHoles(pieces);
  const findings = checkPlaces(pieces);
  const evaluated = findings.evaluatedHoles();
  const env: Record<string, string> = {};
  let count = 0;
  const script = text.replaceAll(HOLE, () => {
    const hole = holes[count] as TextHole;
    const place = findings.places[count] as Place;
    checkEnvValue(hole.label, hole.text);
    checkEvaluated(hole, evaluated.get(place));
    const name = `MILLRACE_ARG_${++count}`;
    env[name] = hole.text;
    return EXPANSIONS[place.quoting](name);
  });
  return { script, env };
}

export function checkEnvValue(label: string, value: string): void {
  if (value.includes("\0")) {
    throw refusal(
      "shell/nul-in-value",
      `The value of ${label} holds a NUL character, which no program can be given.`,
      "Remove it, or write the value to a file and pass the path.",
    );
  }
  const bytes = Buffer.byteLength(value);
  if (bytes > MAX_VALUE_BYTES) {
    throw refusal(
      "shell/value-too-large",
      `The value of ${label} has ${bytes} bytes, and the limit is ${MAX_VALUE_BYTES}.`,
      "Write the value to a file and pass the path.",
    );
  }
}

function checkEvaluated({ label, text }: TextHole, variable: string | undefined): void {
  if (variable === undefined || /^[-+]?\d+$/.test(text)) return;
  throw refusal(
    "shell/not-an-integer",
    `The value of ${label} is not an integer, and the script does arithmetic on it as "${variable}".`,
    "Give an integer: bash would run anything else as code.",
  );
}
