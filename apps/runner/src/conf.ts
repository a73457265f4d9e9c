import { refusal } from "@millrace/core";
import { formatBytes, isRecord, limits, tooLarge } from "@millrace/core/engine";

/** Checks that a run's conf is an object within the limits, and returns the JSON to store. */
export function serialiseConf(conf: unknown): string {
  if (!isRecord(conf)) {
    throw refusal(
      "run/invalid-conf",
      "A run's conf must be a JSON object.",
      `Write it like {"city": "Seoul"}.`,
    );
  }
  checkValue(conf, "conf", 1);
  const json = JSON.stringify(conf);
  if (Buffer.byteLength(json) <= limits.confBytes) return json;
  throw tooLarge(
    "run/conf-too-large",
    `The conf is over the conf size limit of ${formatBytes(limits.confBytes)}.`,
    "Put the data in a file or a table, and pass its name.",
  );
}

function checkValue(value: unknown, path: string, depth: number): void {
  if (depth > limits.confDepth) {
    throw refusal(
      "run/conf-too-deep",
      `The conf is nested deeper than the limit of ${limits.confDepth} levels.`,
      "Flatten it.",
    );
  }
  // Parsing has rounded such a number already, so it may not be the one that was sent.
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (
    isRounded ||
    typeof value === "bigint" ||
    value instanceof Map ||
    value instanceof Set ||
    Number.isNaN(value)
  ) {
    throw refusal(
      "run/invalid-conf",
      `JSON cannot hold ${path} exactly.`,
      "Pass large numbers as text, and collections as lists or objects.",
    );
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value))
    checkValue(member, `${path}.${key}`, depth + 1);
}
