import {
  type AccountRow,
  deleteToken,
  findAccount,
  updateAccount,
} from "../store/queries/accounts.ts";
import { recordChange } from "../store/queries/audit.ts";
import type { Tx } from "../store/store.ts";
import { unauthenticated } from "./errors.ts";
import { wrongPassword } from "./password-checker.ts";
import { DAY_MS, holderOf, issueToken } from "./tokens.ts";

export const SESSION_MS = { ui: 14 * DAY_MS, rest_api: DAY_MS } as const;
type Door = keyof typeof SESSION_MS;

/** A password that was reset while it was being checked must open nothing. */
export async function refuseIfReset(tx: Tx, checked: AccountRow): Promise<void> {
  const account = await findAccount(tx.db, checked.username);
  if (account?.password_hash !== checked.password_hash) throw wrongPassword();
}

export async function signIn(tx: Tx, checked: AccountRow, via: Door): Promise<string> {
  await refuseIfReset(tx, checked);
  return openSession(tx, checked.username, via, "");
}

export async function signInByLink(tx: Tx, link: string): Promise<string> {
  const holder = await holderOf(tx.db, link, tx.now);
  if (holder?.kind !== "link")
    throw unauthenticated(
      "auth/spent-link",
      "This sign-in link has been used or has expired.",
      "Sign in with your password, or get another with: millrace users link NAME",
    );
  await deleteToken(tx.db, holder.id);
  return openSession(tx, holder.username, "ui", "by link");
}

async function openSession(tx: Tx, username: string, via: Door, detail: string): Promise<string> {
  await updateAccount(tx.db, username, { signed_in_at: tx.now });
  await recordChange(tx, { actor: username, via }, { action: "sign-in", target: username, detail });
  return (await issueToken(tx, { kind: "session", username, lifetimeMs: SESSION_MS[via] })).token;
}
