import { Argument, type Command, Option } from "commander";
import { createAccount, removeAccount, setPassword, setRole } from "../../auth/accounts.ts";
import { hashNewPassword, randomPassword } from "../../auth/passwords.ts";
import { roles } from "../../auth/roles.ts";
import {
  DAY_MS,
  issueSignInLink,
  issueToken,
  LINK_MINUTES,
  MAX_TOKEN_DAYS,
  revokeApiToken,
} from "../../auth/tokens.ts";
import { isoTime } from "../../iso-time.ts";
import { readTextFile } from "../../project/text-file.ts";
import { listAccounts, listApiTokens } from "../../store/queries/accounts.ts";
import type { Tx } from "../../store/store.ts";
import { wholeNumber } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { withRunner } from "../session.ts";
import { print, tell } from "../terminal.ts";

function write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return withRunner(({ store }) => store.write(work));
}

function passwordOption(): Option {
  return new Option("-p, --password <password>", "- reads it from stdin; default: a random one");
}

/** Prints the password if it was made up here, once it is stored. */
async function storePassword(
  given: string | undefined,
  save: (tx: Tx, hash: string) => Promise<unknown>,
): Promise<void> {
  const password =
    given === "-" ? readTextFile("-").replace(/\r?\n$/, "") : (given ?? randomPassword());
  const hash = await hashNewPassword(password);
  await write((tx) => save(tx, hash));
  if (given === undefined) print(password);
}

export function addUserCommands(users: Command): void {
  users
    .command("list")
    .description("List the users")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async ({ store }) => {
        const rows = (await listAccounts(store.db)).map(({ username, role, signed_in_at }) => ({
          username,
          role,
          last_sign_in: isoTime(signed_in_at),
        }));
        await printRows(rows, options, { whenEmpty: "The web server's first start adds admin." });
      }),
    );

  users
    .command("create <username>")
    .description("Add a user; a random password is printed once")
    .addOption(new Option("-r, --role <role>", "what they may do").choices(roles).default("viewer"))
    .addOption(passwordOption())
    .action(async (username, { role, password }) => {
      await storePassword(password, (tx, passwordHash) =>
        createAccount(tx, { username, role, passwordHash }),
      );
      tell(`Added the user ${username}, as ${role}.`);
    });

  users
    .command("reset-password <username>")
    .description("Set a new password, and sign the user out everywhere")
    .addOption(passwordOption())
    .action(async (username, { password }) => {
      await storePassword(password, (tx, hash) => setPassword(tx, username, hash));
      tell(`Set a new password for ${username}.`);
    });

  users
    .command("set-role <username>")
    .addArgument(new Argument("<role>").choices(roles))
    .description("Change what a user may do")
    .action(async (username, role) => {
      await write((tx) => setRole(tx, username, role));
      tell(`The role of ${username} is now ${role}.`);
    });

  users
    .command("link <username>")
    .description(`Print a sign-in link that works once, within ${LINK_MINUTES} minutes`)
    .action((username) =>
      withRunner(async ({ store, project }) =>
        print(await store.write((tx) => issueSignInLink(tx, project.baseUrl, username))),
      ),
    );

  users
    .command("delete <username>")
    .description("Delete a user, with their sessions and tokens")
    .action(async (username) => {
      await write((tx) => removeAccount(tx, username));
      tell(`Deleted the user ${username}.`);
    });
}

export function addTokenCommands(tokens: Command): void {
  tokens
    .command("create <username> <name>")
    .description("Print a new token, which acts as that user")
    .option(
      "--days <days>",
      "how long it lasts; default: until revoked",
      wholeNumber(1, MAX_TOKEN_DAYS),
    )
    .action(async (username, name, { days }) => {
      const lifetimeMs = days === undefined ? null : days * DAY_MS;
      print(
        (await write((tx) => issueToken(tx, { kind: "api", username, name, lifetimeMs }))).token,
      );
    });

  tokens
    .command("list")
    .description("List the tokens")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async ({ store }) => {
        const rows = (await listApiTokens(store.db)).map((row) => ({
          id: row.id,
          name: row.name,
          username: row.username,
          created_at: isoTime(row.created_at),
          expires_at: isoTime(row.expires_at),
        }));
        await printRows(rows, options, { whenEmpty: "There is no token." });
      }),
    );

  tokens
    .command("revoke")
    .argument("<id>", "as the list shows it", wholeNumber(1))
    .description("End a token at once")
    .action(async (id) => {
      await write((tx) => revokeApiToken(tx, id));
      tell(`Revoked token ${id}.`);
    });
}
