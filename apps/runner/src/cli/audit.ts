import type { Command } from "commander";
import { type Actor, type Change, recordChange, withAudit } from "../store/queries/audit.ts";
import type { Store } from "../store/store.ts";
import { userName, withRunner } from "./session.ts";

/** The commands that change something, with how many of their arguments are names. The rest may be secrets. */
const NAMING_ARGUMENTS: Readonly<Record<string, number>> = {
  "dags pause": 1,
  "dags unpause": 1,
  "dags cancel": 2,
  "dags mark": 3,
  "tasks clear": 1,
  "tasks mark": 4,
  "backfill cancel": 1,
  "connections add": 1,
  "connections delete": 1,
  "connections import": 1,
  "connections export": 1,
  "variables set": 1,
  "variables delete": 1,
  "variables import": 1,
  "variables export": 1,
  "pools set": 2,
  "pools delete": 1,
  "pools import": 1,
  "db clean": 0,
  "users create": 1,
  "users reset-password": 1,
  "users set-role": 2,
  "users link": 1,
  "users delete": 1,
  "tokens create": 2,
  "tokens revoke": 1,
};

/** Enters a command that has succeeded in the audit log. */
export async function auditCommand(command: Command): Promise<void> {
  const action = `${command.parent?.name()} ${command.name()}`;
  const count = NAMING_ARGUMENTS[action];
  const { dryRun, runId, taskRegex } = command.opts();
  if (count === undefined || dryRun) return;
  const names = [...command.args.slice(0, count), runId, taskRegex];
  const [target = "", ...details] = names.filter(Boolean) as string[];
  const change = { action, target, detail: details.join(" ") };
  await withRunner(({ store }) => store.write((tx) => recordChange(tx, actor(), change)));
}

/** For a command that may go on to wait for what it started, and be interrupted then. */
export function audited(store: Store, change: Change): Store {
  return withAudit(store, actor(), change);
}

function actor(): Actor {
  return { actor: userName(), via: "cli" };
}
