// A sealed value is "sealed:", its key's fingerprint, ":" and the nonce, the data and the tag in
// base64url. No JSON starts that way.
import { createCipheriv, createDecipheriv, randomFillSync } from "node:crypto";
import { refusal } from "@millrace/core";

export interface DataKey {
  /** Tells keys apart in 16 hex digits, and gives nothing away. */
  readonly fingerprint: string;
  readonly bytes: Buffer;
}

const MARK = "sealed:";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
export const PREFIX_LENGTH = MARK.length + 17;
export const OVERHEAD_BYTES = NONCE_BYTES + TAG_BYTES;

/** Drawing each nonce by itself would cost as much as sealing a small value. */
const nonces = Buffer.alloc(NONCE_BYTES * 256);
let nextNonce = 0;

export function isSealed(value: unknown): value is `${typeof MARK}${string}` {
  return typeof value === "string" && value.startsWith(MARK);
}

export function sealedBy(sealed: string): string {
  return sealed.slice(MARK.length, PREFIX_LENGTH - 1);
}

export function sealText(key: DataKey, text: string): string {
  if (nextNonce === 0) randomFillSync(nonces);
  const nonce = nonces.subarray(nextNonce, nextNonce + NONCE_BYTES);
  nextNonce = (nextNonce + NONCE_BYTES) % nonces.length;
  const cipher = createCipheriv("aes-256-gcm", key.bytes, nonce);
  const bytes = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  return `${MARK}${key.fingerprint}:${bytes.toString("base64url")}`;
}

export function openText(key: DataKey, sealed: string): string {
  const bytes = Buffer.from(sealed.slice(PREFIX_LENGTH), "base64url");
  try {
    const decipher = createDecipheriv("aes-256-gcm", key.bytes, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    }).setAuthTag(bytes.subarray(-TAG_BYTES));
    const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
    decipher.final();
    return text.toString();
  } catch {
    throw refusal(
      "secret/damaged",
      "A stored value was altered and cannot be decrypted.",
      "Clear the task that made it, or restore a backup.",
    );
  }
}

export function unreadable(what: string): Error {
  return refusal(
    "secret/unreadable",
    `The stored ${what} was encrypted with a key that this process lacks.`,
    "Give it the scheduler's secret key. If that key is lost, clear the task that made the value, or start a new run.",
  );
}

/** Throws if a column that stays sealed when its key is lost did so. */
export function requireOpened<Text extends string | null>(text: Text, what: string): Text {
  if (isSealed(text)) throw unreadable(what);
  return text;
}
