import { notFound } from "@millrace/core/engine";
import { isoTime } from "../iso-time.ts";
import { mapPage, pageOf, type Paging, UNPAGED } from "../paging.ts";
import {
  type AccountRow,
  findAccount,
  listAccounts,
  listApiTokens,
  type TokenRow,
} from "../store/queries/accounts.ts";
import type { Db } from "../store/schema/tables.ts";
import { defineView } from "./view.ts";

/** Names are alike whatever their case, as phones capitalise the first letter. */
export function canonicalName(username: string): string {
  return username.trim().normalize("NFC").toLowerCase();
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

function userFields({ username, role, created_at, signed_in_at }: AccountRow) {
  return { username, role, created_at: isoTime(created_at), last_sign_in: isoTime(signed_in_at) };
}

export const viewUser = defineView(
  async ({ store }, username: string) => userFields(await requireAccount(store.db, username)),
  ["last_sign_in"],
);

export const viewUsers = defineView(
  async ({ store }, paging: Paging = UNPAGED) =>
    mapPage(pageOf(await listAccounts(store.db), paging), userFields),
  ["last_sign_in"],
);

export function tokenFields({ id, name, username, created_at, expires_at }: TokenRow) {
  return { id, name, username, created_at: isoTime(created_at), expires_at: isoTime(expires_at) };
}

/** Lists one user's API tokens, or everyone's. */
export const viewTokens = defineView(async ({ store }, owner?: string, paging: Paging = UNPAGED) =>
  mapPage(pageOf(await listApiTokens(store.db, owner), paging), tokenFields),
);
