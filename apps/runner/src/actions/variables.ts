import { didYouMean } from "@millrace/core";
import {
  createMasker,
  missingVariable,
  notFound,
  secretsOfVariable,
  type VariableEntry,
} from "@millrace/core/engine";
import { checkSizes } from "../secrets/sizes.ts";
import type { Vault } from "../secrets/vault.ts";
import {
  deleteVariable,
  findVariable,
  listVariables,
  putVariable,
} from "../store/queries/secrets.ts";
import type { Db, Row } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { checkVariableKey } from "./names.ts";

/** False, with nothing changed, when the key is taken and may not be overwritten. */
export async function saveVariable(
  tx: Tx,
  vault: Vault,
  { key, value, description }: VariableEntry,
  { overwrite }: { overwrite: boolean },
): Promise<boolean> {
  checkVariableKey(key);
  checkSizes(`Variable "${key}"`, value + (description ?? ""), () => secretsOfVariable(key, value));
  const sealed = await vault.seal(tx.db, "variable", key, value);
  if (!overwrite && (await findVariable(tx.db, key))) return false;
  await putVariable(tx.db, { key, description, sealed });
  tx.announce("secrets");
  return true;
}

export async function requireStoredVariable(db: Db, key: string): Promise<Row<"variable">> {
  const row = await findVariable(db, key);
  if (row) return row;
  const { code, message, remedy } = missingVariable(key);
  throw notFound(
    code,
    message +
      didYouMean(
        key,
        (await listVariables(db)).map((each) => each.key),
      ),
    remedy,
  );
}

/** Needs no key, which is the way out when the key is lost. */
export async function removeVariable(tx: Tx, key: string): Promise<void> {
  await requireStoredVariable(tx.db, key);
  await deleteVariable(tx.db, key);
  tx.announce("secrets");
}

/** The value as it may be shown to someone who did not ask for the secret. */
export function redactVariable(key: string, value: string): string {
  return createMasker(secretsOfVariable(key, value)).mask(value);
}
