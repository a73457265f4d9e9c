import fs from "node:fs";
import Module from "node:module";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { MillraceError } from "@millrace/core";
import { deriveKey, unseal } from "../secrets/key.ts";
import { SNAPSHOT_LABEL } from "../secrets/snapshot-key.ts";
import type { StoredSnapshot } from "./linked-bundle.ts";
import { hashOfNamed } from "./named-files.ts";
import { type Entry, isIndirect, NATIVE_KEY, type Snapshot } from "./snapshot.ts";
import { type Answers, replayCommands } from "./watch-commands.ts";
import { type Access, watchReads } from "./watch-reads.ts";

/**
 * Runs `work` on a copy of the recorded files, so that every way of reading them behaves as usual.
 * The copy is private to this user, and is gone when the work ends.
 */
export async function replay<T>(
  home: string,
  { origin, files }: StoredSnapshot,
  key: string,
  scratchDir: string,
  work: () => Promise<T>,
): Promise<T> {
  const snapshot =
    typeof files === "string" ? (unseal(deriveKey(key), SNAPSHOT_LABEL, files) as Snapshot) : files;
  const root = newCopyFolder(scratchDir);
  const entries = new Map<string, Entry & { copy: string }>();
  const redirect = (path: string, access: Access): string | undefined => {
    if (access === "write") entries.delete(path);
    const entry = entries.get(path);
    const isUnknown =
      (entry?.kind === "file" && access === "read" && entry.data === undefined) ||
      (entry?.kind === "folder" && access === "list" && !entry.isListed);
    return isUnknown ? undefined : entry?.copy;
  };
  const stopResolving = resolveRecordedModules(entries);
  try {
    const answers: Answers = {};
    for (const [name, entry] of Object.entries(snapshot)) {
      if (entry.kind === "command") answers[name] = [...entry.data];
      if (isIndirect(entry)) continue;
      const path = resolve(origin, name);
      const isThere = entry.kind !== "missing" || entry.isLink;
      const copied = { ...entry, copy: join(root, isThere ? "found" : "missing", path) };
      writeEntry(entry.isLink ? newLink(copied.copy, root) : copied.copy, entry);
      // The project may lie elsewhere here, and the code may name a file from it or by its full path.
      entries.set(resolve(home, relative(origin, path)), copied);
      if (!entries.has(path)) entries.set(path, copied);
    }
    // Writing into a folder changes its time, so the times are set last.
    for (const { copy, mtimeMs } of entries.values())
      if (mtimeMs !== undefined) fs.utimesSync(copy, mtimeMs / 1000, mtimeMs / 1000);
    // Comparing last also catches a file that changed while it was read, or that made the work throw.
    return await replayCommands(answers, root, () => watchReads(redirect, work)).finally(() =>
      requireSameNativeFiles(snapshot),
    );
  } finally {
    stopResolving();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function requireSameNativeFiles(snapshot: Snapshot): Promise<void> {
  for (const [key, entry] of Object.entries(snapshot)) {
    const name = key.slice(NATIVE_KEY.length);
    if (entry.kind !== "native" || (await hashOfNamed(name)) === entry.hash) continue;
    throw new MillraceError({
      code: "dag/input-changed",
      message: `The top level of the DAG's file hands ${name} to native code, and that is no longer as it was when this run began.`,
      remedy:
        "Clear the whole run to repeat it on the new contents. Open a file that changes often inside a task, or read it with `fs`, which keeps a copy.",
      // The file may not have reached this worker yet.
      retryable: true,
    });
  }
}

const ABANDONED_MS = 3_600_000;

/** Makes a folder for a copy, and deletes the copies of children that were killed during a load. */
function newCopyFolder(scratchDir: string): string {
  fs.mkdirSync(scratchDir, { recursive: true });
  for (const name of fs.readdirSync(scratchDir)) {
    if (Date.now() - Number.parseInt(name, 10) > ABANDONED_MS)
      fs.rmSync(join(scratchDir, name), { recursive: true, force: true });
  }
  return fs.mkdtempSync(join(scratchDir, `${Date.now()}-`));
}

/** Makes `path` a link, and returns its target, which does not exist yet. */
function newLink(path: string, root: string): string {
  const target = join(fs.mkdtempSync(join(root, "link-")), "target");
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.symlinkSync(target, path);
  return target;
}

function writeEntry(path: string, entry: Entry): void {
  if (entry.kind === "missing") return;
  fs.mkdirSync(entry.kind === "folder" ? path : dirname(path), { recursive: true });
  if (entry.kind === "folder") return;
  fs.writeFileSync(path, entry.data ?? "", "base64");
  if (entry.size !== undefined) fs.truncateSync(path, entry.size);
  if (entry.mode !== undefined) fs.chmodSync(path, entry.mode);
}

type ResolveFilename = (
  request: string,
  parent?: { filename?: string },
  ...rest: unknown[]
) => string;

/** `require` finds files without `fs`, and this machine may lack them. Returns an undo function. */
function resolveRecordedModules(entries: ReadonlyMap<string, Entry>): () => void {
  const loader = Module as unknown as { _resolveFilename: ResolveFilename };
  const original = loader._resolveFilename;
  loader._resolveFilename = function (request, parent, ...rest) {
    const isPath = isAbsolute(request) || request.startsWith(".");
    const base = resolve(dirname(parent?.filename ?? "/"), request);
    const recorded = (isPath ? [base, `${base}.js`, `${base}.json`] : []).find(
      (path) => "data" in (entries.get(path) ?? {}),
    );
    return recorded ?? original.call(this, request, parent, ...rest);
  };
  return () => void (loader._resolveFilename = original);
}
