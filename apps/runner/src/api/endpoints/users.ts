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
import { isoTime } from "../../iso-time.ts";
import { type AccountRow, listAccounts } from "../../store/queries/accounts.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, maybeTime, pagingQuery, showList, time } from "../fields.ts";

const role = z.enum(roles);
const user = z.object({ username: z.string(), role, created_at: time, last_sign_in: maybeTime });

function showUser(row: AccountRow): z.output<typeof user> {
  return {
    username: row.username,
    role: row.role,
    created_at: isoTime(row.created_at),
    last_sign_in: isoTime(row.signed_in_at),
  };
}

export const userEndpoints = [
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
];
