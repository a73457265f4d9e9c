import { storedFingerprint } from "../store/queries/secrets.ts";
import { hasClearValues, sealOldValues } from "../store/sealing/old-values.ts";
import type { Store } from "../store/store.ts";
import type { Vault } from "./vault.ts";

/**
 * Seals what an earlier release left in clear, if this process has the store's key. It gives the store
 * a first key only where `mayMakeKey` allows, since that of a passing machine would be lost with it.
 */
export async function sealEarlierValues(
  store: Store,
  vault: Vault,
  mayMakeKey: () => Promise<boolean>,
  tell: (text: string) => void = () => {},
): Promise<void> {
  if (!(await hasClearValues(store.db))) return;
  const stored = await storedFingerprint(store.db);
  const hasKey = stored
    ? stored === vault.fingerprint
    : (vault.fingerprint && !vault.mayBeStray) || (await mayMakeKey());
  if (!hasKey)
    return tell(
      "The results and confs of an earlier release are not encrypted yet, as this process lacks the scheduler's secret key. The first one that has it encrypts them.",
    );
  if (!stored) await vault.establishKey();
  if (!(await sealOldValues(store)))
    tell(
      "The results and confs of an earlier release are encrypted, but their old bytes are still in the database's files. Wiping them needs free space of the database's size and no other reader; each command tries again.",
    );
}
