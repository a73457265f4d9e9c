// The files that a DAG reads at load may hold secrets, so they are stored sealed. Their key is
// derived from the secret key and opens nothing else, so a child may be given it.
import { createHmac, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unavailable } from "@millrace/core/engine";
import type { Project } from "../project/project.ts";
import { syncToDisk } from "../project/sync-to-disk.ts";
import { writeWhole } from "../project/write-whole.ts";
import { deriveKey, fingerprintOf, type Key, readKey } from "./key.ts";

export const SNAPSHOT_LABEL = "copy of the files read at load";

/** This file stands in if there is no secret key. Creating one here could hide that it was lost. */
export function spareKeyFile({ stateDir }: Project): string {
  return join(stateDir, "snapshot.key");
}

/** Lists the keys that may open a snapshot, starting with the one to seal with. */
export function snapshotKeys(project: Project): Key[] {
  const spare = existsSync(spareKeyFile(project))
    ? readFileSync(spareKeyFile(project), "utf8")
    : undefined;
  return [readKey(project)?.text, spare].flatMap((text) =>
    text ? deriveKey(createHmac("sha256", text).update(SNAPSHOT_LABEL).digest("base64url")) : [],
  );
}

export function keyToSealSnapshot(project: Project): Key {
  const [key] = snapshotKeys(project);
  if (key) return key;
  writeWhole(spareKeyFile(project), randomBytes(32).toString("base64url"), { keep: true });
  syncToDisk(project.stateDir);
  return snapshotKeys(project)[0] as Key;
}

export function keyToOpenSnapshot(project: Project, sealed: string): Key {
  const key = snapshotKeys(project).find((one) => one.fingerprint === fingerprintOf(sealed));
  if (key) return key;
  throw unavailable(
    "secret/wrong-key",
    "The files that this version of the DAG read at load were encrypted with a key that this process lacks.",
    "Give every process the same MILLRACE_SECRET_KEY. If the key was changed, clear the run onto the latest version.",
  );
}
