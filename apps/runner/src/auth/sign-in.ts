import { MillraceError, refusal } from "@millrace/core";
import { type AccountRow, deleteToken, findAccount, updateAccount } from "../store/accounts.ts";
import { type Actor, recordChange } from "../store/audit.ts";
import type { Store, Tx } from "../store/store.ts";
import { canonicalName } from "./accounts.ts";
import { matchesHash } from "./passwords.ts";
import { Throttle } from "./throttle.ts";
import { DAY_MS, holderOf, issueToken } from "./tokens.ts";

export const SESSION_MS = { ui: 14 * DAY_MS, rest_api: DAY_MS } as const;
type Door = keyof typeof SESSION_MS;

const MAX_WAITING = 50;

export class TooManyAttempts extends MillraceError {
  readonly seconds: number;

  constructor(waitMs: number) {
    const seconds = Math.ceil(waitMs / 1000);
    super({
      code: "auth/throttled",
      message: "There have been too many attempts to sign in.",
      remedy: `Try again in ${seconds} seconds.`,
      retryable: true,
    });
    this.seconds = seconds;
  }
}

export interface Attempt {
  readonly username: string;
  readonly password: string;
  readonly address: string;
  readonly via: Actor["via"];
}

/**
 * Checks passwords one at a time. That bounds the memory and CPU that hashing takes from the
 * scheduler, and lets no burst of guesses pass before the first of them is counted.
 */
export class PasswordChecker {
  readonly #store: Store;
  /** Guesses from one address do not lock a user out elsewhere. */
  readonly #byNameAndAddress = new Throttle(5);
  readonly #byAddress = new Throttle(50);
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  constructor(store: Store) {
    this.#store = store;
  }

  async check(attempt: Attempt): Promise<AccountRow> {
    if (this.#waiting >= MAX_WAITING) throw new TooManyAttempts(5000);
    this.#waiting++;
    const checked = this.#last.then(() => this.#checkNow(attempt));
    this.#last = checked.catch(() => {}).then(() => this.#waiting--);
    return checked;
  }

  async #checkNow({ username: typed, password, address, via }: Attempt): Promise<AccountRow> {
    const username = canonicalName(typed);
    const key = `${address} ${username}`;
    const now = performance.now();
    const waitMs = Math.max(
      this.#byNameAndAddress.waitMs(key, now),
      this.#byAddress.waitMs(address, now),
    );
    if (waitMs > 0) throw new TooManyAttempts(waitMs);

    const account = await findAccount(this.#store.db, username);
    if ((await matchesHash(password, account?.password_hash)) && account) {
      this.#byNameAndAddress.forgive(key);
      return account;
    }
    this.#byNameAndAddress.fail(key, now);
    this.#byAddress.fail(address, now);
    // An unknown name is not recorded, since it may be a password typed into the wrong field.
    const failure = { action: "sign-in failed", target: username, detail: `from ${address}` };
    if (account)
      await this.#store.write((tx) => recordChange(tx, { actor: username, via }, failure));
    throw wrongPassword();
  }
}

function wrongPassword(): Error {
  return refusal(
    "auth/wrong-password",
    "The username or password is wrong.",
    "If it is lost, set a new one with: millrace users reset-password NAME",
  );
}

export async function signIn(tx: Tx, checked: AccountRow, via: Door): Promise<string> {
  // A reset while the old password was being checked must leave no session behind.
  const account = await findAccount(tx.db, checked.username);
  if (account?.password_hash !== checked.password_hash) throw wrongPassword();
  return openSession(tx, checked.username, via, "");
}

export async function signInByLink(tx: Tx, link: string): Promise<string> {
  const holder = await holderOf(tx.db, link, tx.now);
  if (holder?.kind !== "link")
    throw refusal(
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
