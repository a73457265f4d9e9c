import { createMasker, decodeValue, type Json, MASK, toDisplay } from "@millrace/core/engine";
import { isSealed } from "../store/sealing/cipher.ts";

/** Shows a stored value without its own secrets. One whose key is lost shows as the mask. */
export function showSealed(encoded: string | null, secretsOf: (encoded: string) => string[]): Json {
  if (encoded === null) return null;
  if (isSealed(encoded)) return MASK;
  return createMasker(secretsOf(encoded)).maskJson(toDisplay(decodeValue(encoded)));
}
