import type { Notify } from "../notify.ts";
import type { Runner } from "../runner.ts";
import { findAccount, listAccounts } from "../store/queries/accounts.ts";
import type { Db } from "../store/schema/tables.ts";
import { createAccount } from "./accounts.ts";
import { hashPassword, MIN_PASSWORD_LENGTH, randomPassword } from "../auth/passwords.ts";
import { issueSignInLink } from "./tokens.ts";

export const FIRST_ADMIN = "admin";

async function needsFirstAdmin(db: Db): Promise<boolean> {
  const accounts = await listAccounts(db);
  return !accounts.some(({ role, username }) => role === "admin" || username === FIRST_ADMIN);
}

/** Creates the first admin, and says how to sign in. The link goes to a terminal only, never to a log. */
export async function ensureFirstAdmin({ store, project }: Runner, notify: Notify): Promise<void> {
  const given = project.env.MILLRACE_ADMIN_PASSWORD;
  if (await needsFirstAdmin(store.db)) {
    const password = given || randomPassword();
    const passwordHash = await hashPassword(password);
    const created = await store.write(
      async (tx) =>
        (await needsFirstAdmin(tx.db)) &&
        createAccount(tx, { username: FIRST_ADMIN, role: "admin", passwordHash }),
    );
    const told = given ? "from MILLRACE_ADMIN_PASSWORD." : `(shown only this once): ${password}`;
    if (created) notify("info", `Created the user ${FIRST_ADMIN}, with the password ${told}`);
    if (created && password.length < MIN_PASSWORD_LENGTH)
      notify("warn", "That password is short. Change it with: millrace users reset-password admin");
  }
  if (process.stdout.isTTY && (await findAccount(store.db, FIRST_ADMIN))) {
    const link = await store.write((tx) => issueSignInLink(tx, project.baseUrl, FIRST_ADMIN));
    notify("info", `Sign in as ${FIRST_ADMIN} with this link, which works once:\n\n  ${link}\n`);
  }
}
