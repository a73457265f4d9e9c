import { conflict, secretsOfVariable, type VariableEntry } from "@millrace/core/engine";
import type { Runner } from "../runner.ts";
import { checkSizes } from "../secrets/sizes.ts";
import type { Vault } from "../secrets/vault.ts";
import {
  deleteVariable,
  findVariable,
  listVariables,
  putVariable,
} from "../store/queries/secrets.ts";
import type { Tx } from "../store/store.ts";
import { requireStoredVariable, viewVariable } from "../views/variables.ts";
import { type Actor, audited } from "./audited.ts";
import { keepSecrets } from "./kept-secrets.ts";
import { checkVariableKey } from "./names.ts";

/** Returns false, and changes nothing, when the key is taken and may not be overwritten. */
async function saveVariable(
  tx: Tx,
  vault: Vault,
  { key, value, description }: VariableEntry,
  { overwrite }: { overwrite: boolean },
): Promise<boolean> {
  checkVariableKey(key);
  checkSizes("Variable", key, value + (description ?? ""), () => secretsOfVariable(key, value));
  const sealed = await vault.seal(tx.db, "variable", key, value);
  if (!overwrite && (await findVariable(tx.db, key))) return false;
  await putVariable(tx.db, { key, description, sealed, is_secret: null });
  tx.announce("secrets");
  return true;
}

export function addVariable(runner: Runner, actor: Actor, entry: VariableEntry): Promise<void> {
  return audited(runner, actor, async (tx, audit) => {
    if (!(await saveVariable(tx, runner.vault, entry, { overwrite: false })))
      throw conflict(
        "variable/exists",
        `The variable "${entry.key}" is set already.`,
        "Edit it, or choose another key.",
      );
    audit({ action: "variables set", target: entry.key });
  });
}

/** Stores the value as it is given. Without a description, the stored one stays. */
export function setVariable(
  runner: Runner,
  actor: Actor,
  key: string,
  value: string,
  given?: string,
): Promise<void> {
  return audited(runner, actor, async (tx, audit) => {
    const description = given ?? (await findVariable(tx.db, key))?.description ?? null;
    await saveVariable(tx, runner.vault, { key, value, description }, { overwrite: true });
    audit({ action: "variables set", target: key });
  });
}

/** What is left out, or sent back masked as it was shown, keeps its value. */
export async function editVariable(
  runner: Runner,
  actor: Actor,
  key: string,
  edits: Partial<Omit<VariableEntry, "key">>,
): Promise<void> {
  const { vault } = runner;
  const shown = await viewVariable(runner, key);
  const { value = shown.value, description = shown.description } = edits;
  await audited(runner, actor, async (tx, audit) => {
    const stored = await requireStoredVariable(tx.db, key);
    const entry = {
      key,
      value: keepSecrets("value", value, shown.value, vault.openVariable(stored)),
      description: keepSecrets("description", description, shown.description, stored.description),
    };
    await saveVariable(tx, vault, entry, { overwrite: true });
    audit({ action: "variables set", target: key });
  });
}

/** Deleting needs no key, which is the way out when the key is lost. */
export function removeVariable(runner: Runner, actor: Actor, key: string): Promise<void> {
  return audited(runner, actor, async (tx, audit) => {
    await requireStoredVariable(tx.db, key);
    await deleteVariable(tx.db, key);
    tx.announce("secrets");
    audit({ action: "variables delete", target: key });
  });
}

/** Sets the variables of a file, all or none. Gives the keys that were skipped as taken. */
export function importVariables(
  runner: Runner,
  actor: Actor,
  file: string,
  entries: readonly VariableEntry[],
  onExisting: "overwrite" | "fail" | "skip",
): Promise<string[]> {
  return audited(runner, actor, async (tx, audit) => {
    const taken: string[] = [];
    for (const entry of entries)
      if (!(await saveVariable(tx, runner.vault, entry, { overwrite: onExisting === "overwrite" })))
        taken.push(entry.key);
    if (taken.length > 0 && onExisting === "fail")
      throw conflict(
        "variable/exists",
        `These variables are set already: ${taken.join(", ")}. Nothing was imported.`,
        "Use -a overwrite or -a skip.",
      );
    audit({ action: "variables import", target: file });
    return taken;
  });
}

/** Hands out every stored variable in clear, which is why it is audited. */
export function exportVariables(
  runner: Runner,
  actor: Actor,
  file: string,
): Promise<VariableEntry[]> {
  return audited(runner, actor, async (tx, audit) => {
    audit({ action: "variables export", target: file });
    return (await listVariables(tx.db)).map((row) => ({
      key: row.key,
      description: row.description,
      value: runner.vault.openVariable(row),
    }));
  });
}

/** Gives a variable in clear, as a task would get it. */
export async function revealVariable(
  { store, vault }: Runner,
  key: string,
  fallback?: string,
): Promise<string> {
  return (
    (await vault.variable(key)) ??
    fallback ??
    vault.openVariable(await requireStoredVariable(store.db, key))
  );
}
