import { unauthenticated } from "../auth/errors.ts";
import { hashNewPassword } from "../auth/passwords.ts";
import type { Role } from "../auth/roles.ts";
import { DAY_MS } from "../iso-time.ts";
import type { Runner } from "../runner.ts";
import { deleteToken, findAccount, updateAccount } from "../store/queries/accounts.ts";
import { recordChange } from "../store/queries/audit.ts";
import type { Tx } from "../store/store.ts";
import { setPassword } from "./accounts.ts";
import { type Actor, audited } from "./audited.ts";
import { type CheckedAccount, wrongPassword } from "./password-checker.ts";
import { holderOf, issueToken } from "./tokens.ts";

export const SESSION_MS = { ui: 14 * DAY_MS, rest_api: DAY_MS } as const;
type Door = keyof typeof SESSION_MS;

/** A password that was reset while it was being checked must open nothing. */
async function refuseIfReset(tx: Tx, checked: CheckedAccount): Promise<void> {
  const account = await findAccount(tx.db, checked.username);
  if (account?.password_hash !== checked.password_hash) throw wrongPassword();
}

/** Opens a session for an account whose password was checked, and gives its token. */
export function signIn({ store }: Runner, checked: CheckedAccount, via: Door): Promise<string> {
  return store.write(async (tx) => {
    await refuseIfReset(tx, checked);
    return openSession(tx, checked.username, via, "");
  });
}

export function signInByLink({ store }: Runner, link: string): Promise<string> {
  return store.write(async (tx) => {
    const holder = await holderOf(tx.db, link, tx.now);
    if (holder?.kind !== "link")
      throw unauthenticated(
        "auth/spent-link",
        "This sign-in link has been used or has expired.",
        "Sign in with your password, or get another with: millrace users link NAME",
      );
    await deleteToken(tx.db, holder.id);
    return openSession(tx, holder.username, "ui", "by link");
  });
}

async function openSession(tx: Tx, username: string, via: Door, detail: string): Promise<string> {
  await updateAccount(tx.db, username, { signed_in_at: tx.now });
  await recordChange(tx, { actor: username, via }, { action: "sign-in", target: username, detail });
  return (await issueToken(tx, { kind: "session", username, lifetimeMs: SESSION_MS[via] })).token;
}

export interface Session {
  readonly id: number;
  readonly username: string;
  readonly role: Role;
}

/** Gives undefined unless the token is a session's or an API token, and still valid. */
export async function authenticate({ store }: Runner, token: string): Promise<Session | undefined> {
  const holder = await holderOf(store.db, token, Date.now());
  return holder && holder.kind !== "link"
    ? { id: holder.id, username: holder.username, role: holder.role }
    : undefined;
}

export function signOut(runner: Runner, session: Session & Actor): Promise<void> {
  return audited(runner, session, async (tx, audit) => {
    await deleteToken(tx.db, session.id);
    audit({ action: "sign-out", target: session.username });
  });
}

/** Ends the user's other sessions. */
export async function changeOwnPassword(
  runner: Runner,
  session: Session & Actor,
  checked: CheckedAccount,
  password: string,
): Promise<void> {
  const hash = await hashNewPassword(password);
  await audited(runner, session, async (tx, audit) => {
    await refuseIfReset(tx, checked);
    await setPassword(tx, session.username, hash, session.id);
    audit({ action: "users reset-password", target: session.username });
  });
}
