import { refusal } from "@millrace/core";
import { liveProcesses } from "../runs/live-processes.ts";
import type { Runner } from "../runner.ts";
import {
  createKey,
  deriveKey,
  fingerprintOf,
  type Key,
  readKey,
  seal,
  unseal,
} from "../secrets/key.ts";
import {
  deleteConnection,
  deleteVariable,
  listConnections,
  listVariables,
  putConnection,
  putVariable,
  storedFingerprint,
} from "../store/queries/secrets.ts";
import { putSetting } from "../store/queries/settings.ts";
import type { Db } from "../store/schema/tables.ts";
import { sealText } from "../store/sealing/cipher.ts";
import { KEY_SETTING, RETIRED_KEY_SETTING } from "../store/sealing/sealer.ts";
import { type Actor, audited } from "./audited.ts";

/**
 * Makes the project's present key the store's, or a new one if it has none. No result is rewritten:
 * the part of the old key that opens them is kept, sealed with the new one. Without `oldText` the
 * old key is lost, and the connections and variables are deleted. It returns their names.
 */
export function changeKey(
  runner: Runner,
  actor: Actor,
  oldText: string | undefined,
): Promise<string[]> {
  const { project } = runner;
  const old = oldText === undefined ? undefined : deriveKey(oldText);
  return audited(runner, actor, async ({ db, now }, audit) => {
    const stored = await storedFingerprint(db);
    if (stored === undefined || stored === readKey(project)?.fingerprint) {
      throw refusal(
        "secret/same-key",
        "The present key fits the database, so there is nothing to change.",
        "First set the new MILLRACE_SECRET_KEY, or move .millrace/secret.key away to have a new one made.",
      );
    }
    if (old && old.fingerprint !== stored) {
      throw refusal(
        "secret/wrong-key",
        "The old key that was given is not the one that the database was encrypted with.",
        "Give a file that holds the key's text and nothing else. Nothing was changed.",
      );
    }
    const [working] = await liveProcesses(db, now);
    if (working) {
      throw refusal(
        "secret/key-in-use",
        `A ${working.role} on ${working.host} is running with the old key.`,
        "Stop every process, change the key, then start them with the new one.",
      );
    }
    const key = readKey(project) ?? createKey(project);
    await putSetting(db, KEY_SETTING, key.fingerprint);
    audit({ action: "db change-key", target: old ? "changed" : "lost" });
    if (!old) return deleteSecrets(db);
    await resealSecrets(db, old, key);
    const retired = sealText(key, old.bytes.toString("base64"));
    await putSetting(db, RETIRED_KEY_SETTING + old.fingerprint, retired);
    return [];
  });
}

async function resealSecrets(db: Db, old: Key, key: Key): Promise<void> {
  const reseal = (label: string, sealed: string): string =>
    fingerprintOf(sealed) === old.fingerprint
      ? seal(key, label, unseal(old, label, sealed))
      : sealed;
  for (const row of await listConnections(db))
    await putConnection(db, { ...row, sealed: reseal(`connection ${row.conn_id}`, row.sealed) });
  for (const row of await listVariables(db))
    await putVariable(db, { ...row, sealed: reseal(`variable ${row.key}`, row.sealed) });
}

async function deleteSecrets(db: Db): Promise<string[]> {
  const [connections, variables] = [await listConnections(db), await listVariables(db)];
  for (const { conn_id } of connections) await deleteConnection(db, conn_id);
  for (const { key } of variables) await deleteVariable(db, key);
  return [
    ...connections.map(({ conn_id }) => `connection ${conn_id}`),
    ...variables.map(({ key }) => `variable ${key}`),
  ];
}
