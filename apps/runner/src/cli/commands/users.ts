import { Argument, type Command, Option } from "commander";
import { createUser, editUser, removeUser } from "../../actions/accounts.ts";
import {
  createApiToken,
  createSignInLink,
  LINK_MINUTES,
  MAX_TOKEN_DAYS,
  revokeApiToken,
} from "../../actions/tokens.ts";
import { randomPassword } from "../../auth/passwords.ts";
import { roles } from "../../auth/roles.ts";
import { readTextFile } from "../../project/text-file.ts";
import type { Runner } from "../../runner.ts";
import { viewTokens, viewUsers } from "../../views/accounts.ts";
import { wholeNumber } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { cliActor, withRunner } from "../session.ts";
import { print, tell } from "../terminal.ts";

function passwordOption(): Option {
  return new Option("-p, --password <password>", "- reads it from stdin; default: a random one");
}

/** Prints the password if it was made up here, once it is stored. */
async function storePassword(
  given: string | undefined,
  save: (runner: Runner, password: string) => Promise<void>,
): Promise<void> {
  const password =
    given === "-" ? readTextFile("-").replace(/\r?\n$/, "") : (given ?? randomPassword());
  await withRunner((runner) => save(runner, password));
  if (given === undefined) print(password);
}

export function addUserCommands(users: Command): void {
  users
    .command("list")
    .description("List the users")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        const rows = (await viewUsers(runner)).items.map(({ username, role, last_sign_in }) => ({
          username,
          role,
          last_sign_in,
        }));
        await printRows(rows, options, { whenEmpty: "The web server's first start adds admin." });
      }),
    );

  users
    .command("create <username>")
    .description("Add a user; a random password is printed once")
    .addOption(new Option("-r, --role <role>", "what they may do").choices(roles).default("viewer"))
    .addOption(passwordOption())
    .action(async (username, { role, password: given }) => {
      await storePassword(given, (runner, password) =>
        createUser(runner, cliActor(), username, role, password),
      );
      tell(`Added the user ${username}, as ${role}.`);
    });

  users
    .command("reset-password <username>")
    .description("Set a new password, and sign the user out everywhere")
    .addOption(passwordOption())
    .action(async (username, { password: given }) => {
      await storePassword(given, (runner, password) =>
        editUser(runner, cliActor(), username, { password }),
      );
      tell(`Set a new password for ${username}.`);
    });

  users
    .command("set-role <username>")
    .addArgument(new Argument("<role>").choices(roles))
    .description("Change what a user may do")
    .action(async (username, role) => {
      await withRunner((runner) => editUser(runner, cliActor(), username, { role }));
      tell(`The role of ${username} is now ${role}.`);
    });

  users
    .command("link <username>")
    .description(`Print a sign-in link that works once, within ${LINK_MINUTES} minutes`)
    .action((username) =>
      withRunner(async (runner) => print(await createSignInLink(runner, cliActor(), username))),
    );

  users
    .command("delete <username>")
    .description("Delete a user, with their sessions and tokens")
    .action(async (username) => {
      await withRunner((runner) => removeUser(runner, cliActor(), username));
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
      const { token } = await withRunner((runner) =>
        createApiToken(runner, cliActor(), { username, name, days }),
      );
      print(token);
    });

  tokens
    .command("list")
    .description("List the tokens")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        const rows = (await viewTokens(runner)).items;
        await printRows(rows, options, { whenEmpty: "There is no token." });
      }),
    );

  tokens
    .command("revoke")
    .argument("<id>", "as the list shows it", wholeNumber(1))
    .description("End a token at once")
    .action(async (id) => {
      await withRunner((runner) => revokeApiToken(runner, cliActor(), id));
      tell(`Revoked token ${id}.`);
    });
}
