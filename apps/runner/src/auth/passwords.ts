import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { refusal } from "@millrace/core";

export const MIN_PASSWORD_LENGTH = 8;
export const MAX_PASSWORD_LENGTH = 1024;

/** One of OWASP's settings for scrypt. Each hash names its own, so these can be raised. */
const COST = [2 ** 15, 8, 3];

function derive(password: string, salt: string, [N, r, p]: readonly number[]): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    // Keyboards differ in how they compose an accented letter.
    scrypt(password.normalize("NFC"), salt, 32, { N, r, p, maxmem: 2 ** 28 }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("base64url");
  const key = await derive(password, salt, COST);
  return ["scrypt", COST.join(), salt, key.toString("base64url")].join("$");
}

/** With no hash it takes as long, so that the time does not tell which names exist. */
export async function matchesHash(password: string, hash: string | undefined): Promise<boolean> {
  const [, cost = COST.join(), salt = "", key] = hash?.split("$") ?? [];
  const derived = await derive(password, salt, cost.split(",").map(Number));
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, "base64url"));
}

export async function hashNewPassword(password: string): Promise<string> {
  if (password.length >= MIN_PASSWORD_LENGTH && password.length <= MAX_PASSWORD_LENGTH)
    return hashPassword(password);
  throw refusal(
    "user/invalid-password",
    `The password is too ${password.length < MIN_PASSWORD_LENGTH ? "short" : "long"}.`,
    `Use from ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`,
  );
}

/** It has only letters and digits, so a double click selects it and no shell takes it for a flag. */
export function randomPassword(): string {
  return randomBytes(12).toString("hex");
}
