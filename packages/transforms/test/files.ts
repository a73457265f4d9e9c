import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { MillraceError } from "@millrace/core";
import { onTestFinished } from "vitest";

/** A folder that lasts as long as the test. */
export function folder(): string {
  const path = mkdtempSync(join(tmpdir(), "transforms-test-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function file(content: string | Uint8Array, name = "input.csv"): string {
  const path = join(folder(), name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function output(name = "out.csv"): string {
  return join(folder(), name);
}

/** The MillraceError that the work ends in. */
export async function failure(work: Promise<unknown> | (() => unknown)): Promise<MillraceError> {
  try {
    await (typeof work === "function" ? work() : work);
  } catch (error) {
    if (MillraceError.is(error)) return error;
    throw error;
  }
  throw new Error("It did not fail.");
}

/** The code and the whole text of a failure, with folders left out of its paths. */
export async function complaint(work: Promise<unknown> | (() => unknown)): Promise<string> {
  const { code, message, remedy } = await failure(work);
  const text = `${code.replace("transform/", "")}: ${message} ${remedy}`;
  return text.replace(/\S*transforms-test-\w+\//g, "");
}

export function contentOf(table: { path: string }): string {
  return readFileSync(table.path, "utf8");
}
