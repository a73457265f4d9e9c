import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "@millrace/core";
import type { Project } from "../project/project.ts";
import { syncToDisk } from "../project/sync-to-disk.ts";
import { lacksRunnersKey } from "../project/task-database.ts";
import { writeWhole } from "../project/write-whole.ts";

const MIN_KEY_LENGTH = 32;

export interface Key {
  readonly text: string;
  /** Tells keys apart, and gives nothing away. Every sealed value starts with it. */
  readonly fingerprint: string;
  readonly bytes: Buffer;
}

export function keyFile({ stateDir }: Project): string {
  return join(stateDir, "secret.key");
}

export function keySource(project: Project): string {
  return project.env.MILLRACE_SECRET_KEY ? "MILLRACE_SECRET_KEY" : keyFile(project);
}

export function readKey(project: Project): Key | undefined {
  if (lacksRunnersKey(project)) return undefined;
  const file = keyFile(project);
  const text =
    project.env.MILLRACE_SECRET_KEY ||
    (existsSync(file) ? readFileSync(file, "utf8").trim() : undefined);
  if (text === undefined) return undefined;
  if (text.length < MIN_KEY_LENGTH) {
    throw refusal(
      "secret/short-key",
      `The key in ${keySource(project)} has fewer than ${MIN_KEY_LENGTH} characters.`,
      "Make one with: openssl rand -base64 32",
    );
  }
  return deriveKey(text);
}

export function deriveKey(text: string): Key {
  const derive = (purpose: string, size: number): Buffer =>
    Buffer.from(hkdfSync("sha256", text, "millrace", purpose, size));
  return { text, fingerprint: derive("fingerprint", 8).toString("hex"), bytes: derive("seal", 32) };
}

/** If two processes make one at the same moment, both get the first. */
export function createKey(project: Project): Key {
  if (lacksRunnersKey(project)) {
    throw refusal(
      "secret/lost-key",
      "This command runs inside a task, and lacks the key that the scheduler encrypts with.",
      "Tasks do not inherit MILLRACE_SECRET_KEY. Put it into the project's .env, or pass it to the command.",
    );
  }
  writeWhole(keyFile(project), `${randomBytes(32).toString("base64url")}\n`, { keep: true });
  syncToDisk(project.stateDir);
  return readKey(project) as Key;
}

export function fingerprintOf(sealed: string): string {
  return sealed.slice(0, sealed.indexOf("."));
}

/** `label` ties the value to its row, so that it cannot be moved to another. */
export function seal(key: Key, label: string, value: unknown): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key.bytes, nonce).setAAD(Buffer.from(label));
  const data = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return [
    key.fingerprint,
    ...[nonce, cipher.getAuthTag(), data].map((part) => part.toString("base64url")),
  ].join(".");
}

export function unseal(key: Key, label: string, sealed: string): unknown {
  try {
    const [nonce, tag, data] = sealed
      .split(".")
      .slice(1)
      .map((part) => Buffer.from(part, "base64url")) as [Buffer, Buffer, Buffer];
    const decipher = createDecipheriv("aes-256-gcm", key.bytes, nonce, { authTagLength: 16 })
      .setAAD(Buffer.from(label))
      .setAuthTag(tag);
    return JSON.parse(Buffer.concat([decipher.update(data), decipher.final()]).toString());
  } catch {
    throw refusal(
      "secret/damaged",
      `The stored ${label} was altered and cannot be decrypted.`,
      "Delete it and add it again.",
    );
  }
}
