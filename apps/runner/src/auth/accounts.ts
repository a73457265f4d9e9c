import { refusal } from "@millrace/core";
import { conflict, notFound } from "@millrace/core/engine";
import {
  type AccountRow,
  deleteAccount,
  deleteSessions,
  findAccount,
  insertAccount,
  listAccounts,
  updateAccount,
} from "../store/queries/accounts.ts";
import type { Db } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import type { Role } from "./roles.ts";

/** Names are alike whatever their case, as phones capitalise the first letter. */
export function canonicalName(username: string): string {
  return username.trim().normalize("NFC").toLowerCase();
}

export async function createAccount(
  tx: Tx,
  given: { username: string; role: Role; passwordHash: string },
): Promise<AccountRow> {
  const username = canonicalName(given.username);
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.@+-]{0,99}$/u.test(username))
    throw refusal(
      "user/invalid-name",
      `A username cannot be ${JSON.stringify(username.slice(0, 60))}.`,
      'Use at most 100 letters, digits and "_.@+-".',
    );
  if (await findAccount(tx.db, username))
    throw conflict("user/exists", `The user "${username}" exists already.`, "Choose another name.");
  const row = {
    username,
    role: given.role,
    password_hash: given.passwordHash,
    created_at: tx.now,
    signed_in_at: null,
  };
  await insertAccount(tx.db, row);
  return row;
}

export async function requireAccount(db: Db, username: string): Promise<AccountRow> {
  const account = await findAccount(db, canonicalName(username));
  if (account) return account;
  throw notFound(
    "user/unknown",
    `There is no user "${username}".`,
    "List them with: millrace users list",
  );
}

/** Signs the user out everywhere, except in `keptSession`. API tokens stay. */
export async function setPassword(
  tx: Tx,
  name: string,
  passwordHash: string,
  keptSession?: number,
): Promise<void> {
  const { username } = await requireAccount(tx.db, name);
  await updateAccount(tx.db, username, { password_hash: passwordHash });
  await deleteSessions(tx.db, username, keptSession);
}

export async function setRole(tx: Tx, name: string, role: Role): Promise<void> {
  const account = await requireAccount(tx.db, name);
  if (role !== "admin") await refuseLastAdmin(tx.db, account);
  await updateAccount(tx.db, account.username, { role });
}

export async function removeAccount(tx: Tx, name: string): Promise<void> {
  const account = await requireAccount(tx.db, name);
  await refuseLastAdmin(tx.db, account);
  await deleteAccount(tx.db, account.username);
}

async function refuseLastAdmin(db: Db, { username, role }: AccountRow): Promise<void> {
  const admins = (await listAccounts(db)).filter((account) => account.role === "admin");
  if (role !== "admin" || admins.length > 1) return;
  throw conflict(
    "user/last-admin",
    `"${username}" is the only admin.`,
    "Make another user an admin first.",
  );
}
