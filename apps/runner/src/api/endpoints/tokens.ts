import { z } from "zod";
import { DAY_MS, issueToken, MAX_TOKEN_DAYS, revokeApiToken } from "../../auth/tokens.ts";
import { isoTime } from "../../iso-time.ts";
import { listApiTokens, type TokenRow } from "../../store/queries/accounts.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { type Caller, endpoint } from "../endpoint.ts";
import { listOf, maybeTime, pagingQuery, showList, text, time, whole } from "../fields.ts";
import { parsePart } from "../problems.ts";

const token = z.object({
  id: z.number(),
  name: z.string(),
  username: z.string(),
  created_at: time,
  expires_at: maybeTime,
});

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

export const tokenEndpoints = [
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
];
