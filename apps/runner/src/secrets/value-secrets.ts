import { decodeValue, type Json, secretsOfVariable, toDisplay } from "@millrace/core/engine";

/**
 * Lists what is secret in an encoded value: all that a variable of this name would hide, and each text
 * that `mask` changes. For the state, the list is stored too, so that later runs and views hide it too.
 */
export function secretsOfValue(
  key: string,
  encoded: string,
  mask = (text: string): string => text,
): string[] {
  const shown = toDisplay(decodeValue(encoded));
  const named = secretsOfVariable(key, typeof shown === "string" ? shown : JSON.stringify(shown));
  return [...new Set([...named, ...textsIn(shown).filter((text) => mask(text) !== text)])];
}

function textsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function storedSecrets({ state_secrets }: { state_secrets: string | null }): string[] {
  return JSON.parse(state_secrets ?? "[]") as string[];
}
