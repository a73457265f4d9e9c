import { refusal } from "@millrace/core";
import { isExactJson, MASK } from "@millrace/core/engine";

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Returns undefined unless the text is a JSON object or list that can be written again exactly. */
function parseContainer(text: unknown): unknown {
  try {
    const value: unknown = JSON.parse(String(text));
    return isContainer(value) && isExactJson(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Merges an edit whose author saw only the masked value. Each part that came back unchanged keeps
 * what is stored. A mask that cannot be traced is refused, since it would replace a secret.
 */
export function keepSecrets<T>(field: string, sent: T, shown: unknown, stored: unknown): T {
  const text = JSON.stringify(sent);
  if (text === JSON.stringify(shown)) return stored as T;
  if (shown === MASK || !text.includes(MASK) || !JSON.stringify(shown ?? null).includes(MASK))
    return sent;

  if (isContainer(sent) && !Array.isArray(sent) && isContainer(shown) && isContainer(stored)) {
    const kept = Object.entries(sent).map(([key, value]) => {
      const isUntraced = !Object.hasOwn(stored, key) && JSON.stringify([key, value]).includes(MASK);
      if (isUntraced) throw maskedValue(field);
      return [key, keepSecrets(field, value, shown[key], stored[key])];
    });
    return Object.fromEntries(kept) as T;
  }
  const parsed = typeof sent === "string" ? [sent, shown, stored].map(parseContainer) : [];
  if (parsed.length > 0 && parsed.every(Boolean))
    return JSON.stringify(keepSecrets(field, parsed[0], parsed[1], parsed[2])) as T;
  throw maskedValue(field);
}

function maskedValue(field: string): Error {
  return refusal(
    "secret/masked-value",
    `The new ${field} was changed around a ${MASK}, which only stands for a secret.`,
    "Type the secret in its place, or leave that part as it was.",
  );
}
