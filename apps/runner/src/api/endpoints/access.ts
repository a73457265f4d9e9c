import { z } from "zod";
import {
  createAccount,
  removeAccount,
  requireAccount,
  setPassword,
  setRole,
} from "../../auth/accounts.ts";
import { hashNewPassword } from "../../auth/passwords.ts";
import { roles } from "../../auth/roles.ts";
import { DAY_MS, issueToken, MAX_TOKEN_DAYS, revokeApiToken } from "../../auth/tokens.ts";
import { isoTime } from "../../iso-time.ts";
import {
  type AccountRow,
  listAccounts,
  listApiTokens,
  type TokenRow,
} from "../../store/accounts.ts";
import { listChanges } from "../../store/audit.ts";
import { pageOf } from "../../store/paging.ts";
import { type Caller, endpoint } from "../endpoint.ts";
import {
  id,
  listOf,
  maybeTime,
  paging,
  pagingQuery,
  showList,
  text,
  time,
  whole,
} from "../fields.ts";
import { parsePart } from "../problems.ts";

const role = z.enum(roles);
const user = z.object({ username: z.string(), role, created_at: time, last_sign_in: maybeTime });
const token = z.object({
  id: z.number(),
  name: z.string(),
  username: z.string(),
  created_at: time,
  expires_at: maybeTime,
});
const change = z.object({
  event_log_id: z.number(),
  when: time,
  owner: z.string(),
  via: z.enum(["ui", "rest_api", "cli"]),
  event: z.string(),
  target: z.string(),
  extra: z.string(),
});

function showUser(row: AccountRow): z.output<typeof user> {
  return {
    username: row.username,
    role: row.role,
    created_at: isoTime(row.created_at),
    last_sign_in: isoTime(row.signed_in_at),
  };
}

function showToken({
  id,
  name,
  username,
  created_at,
  expires_at,
}: TokenRow): z.output<typeof token> {
  return { id, name, username, created_at: isoTime(created_at), expires_at: isoTime(expires_at) };
}

/** An admin sees and revokes everyone's tokens. */
function tokenOwner(caller: Caller): string | undefined {
  return caller.role === "admin" ? undefined : caller.username;
}

export const accessEndpoints = [
  endpoint(
    "GET /api/v2/users",
    { summary: "List the users", role: "admin", query: pagingQuery, reply: listOf("users", user) },
    async ({ store, query }) =>
      showList("users", pageOf(await listAccounts(store.db), query), showUser),
  ),

  endpoint(
    "POST /api/v2/users",
    {
      summary: "Add a user",
      role: "admin",
      body: z.strictObject({ username: id, role, password: z.string() }),
      reply: user,
      status: 201,
    },
    async ({ body: { username, role, password }, audited }) => {
      const passwordHash = await hashNewPassword(password);
      const store = audited({ action: "users create", target: username, detail: role });
      return showUser(
        await store.write((tx) => createAccount(tx, { username, role, passwordHash })),
      );
    },
  ),

  endpoint(
    "PATCH /api/v2/users/{username}",
    {
      summary: "Change a user's role or password",
      role: "admin",
      body: z.strictObject({ role: role.optional(), password: z.string().optional() }),
      reply: user,
    },
    async ({ params: { username }, body, caller, audited }) => {
      const hash = body.password === undefined ? undefined : await hashNewPassword(body.password);
      const action = hash ? "users reset-password" : "users set-role";
      return audited({ action, target: username, detail: body.role }).write(async (tx) => {
        if (body.role) await setRole(tx, username, body.role);
        if (hash) await setPassword(tx, username, hash, caller.id);
        return showUser(await requireAccount(tx.db, username));
      });
    },
  ),

  endpoint(
    "DELETE /api/v2/users/{username}",
    { summary: "Delete a user, with their sessions and tokens", role: "admin" },
    ({ params: { username }, audited }) =>
      audited({ action: "users delete", target: username }).write((tx) =>
        removeAccount(tx, username),
      ),
  ),

  endpoint(
    "GET /api/v2/tokens",
    {
      summary: "List one's own API tokens, or as an admin everyone's",
      role: "viewer",
      query: pagingQuery,
      reply: listOf("tokens", token),
    },
    async ({ store, query, caller }) =>
      showList(
        "tokens",
        pageOf(await listApiTokens(store.db, tokenOwner(caller)), query),
        showToken,
      ),
  ),

  endpoint(
    "POST /api/v2/tokens",
    {
      summary: "Make an API token that acts as oneself; only this reply holds it",
      role: "viewer",
      body: z.strictObject({
        name: text(100).min(1),
        days: z.int().min(1).max(MAX_TOKEN_DAYS).nullish(),
      }),
      reply: token.extend({ token: z.string() }),
      status: 201,
    },
    async ({ body: { name, days }, caller: { username }, audited }) => {
      const lifetimeMs = days ? days * DAY_MS : null;
      const row = await audited({ action: "tokens create", target: username, detail: name }).write(
        (tx) => issueToken(tx, { kind: "api", username, name, lifetimeMs }),
      );
      return { ...showToken(row), token: row.token };
    },
  ),

  endpoint(
    "DELETE /api/v2/tokens/{id}",
    { summary: "Revoke an API token", role: "viewer" },
    ({ params, caller, audited }) =>
      audited({ action: "tokens revoke", target: params.id }).write((tx) =>
        revokeApiToken(tx, parsePart(["path", "id"], whole(1), params.id), tokenOwner(caller)),
      ),
  ),

  endpoint(
    "GET /api/v2/eventLogs",
    {
      summary: "The audit log, newest first",
      role: "admin",
      query: z.object({ ...paging, search: id.default("") }),
      reply: listOf("event_logs", change),
    },
    async ({ store, runtime, query }) => {
      const { mask } = (await runtime.vault.secrets()).masker;
      return showList("event_logs", await listChanges(store.db, query.search, query), (row) => ({
        event_log_id: row.id,
        when: isoTime(row.created_at),
        owner: row.actor,
        via: row.via,
        event: row.action,
        target: row.target,
        extra: mask(row.detail),
      }));
    },
  ),
];
