// Who is calling: a script with a bearer token, or a page with the session cookie.
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { authenticate, SESSION_MS } from "../actions/sign-in.ts";
import { looksLikeToken } from "../actions/tokens.ts";
import { forbidden, unauthenticated } from "../auth/errors.ts";
import { hasRole, type Role } from "../auth/roles.ts";
import type { Runner } from "../runner.ts";
import type { Caller } from "./endpoint.ts";

/** Browsers share cookies between the ports of a host, where several servers may run. */
function cookieName(http: Context): string {
  return `millrace_session${/:(\d+)$/.exec(http.req.header("host") ?? "")?.[1] ?? ""}`;
}

export function setSessionCookie(http: Context, token: string): void {
  setCookie(http, cookieName(http), token, {
    httpOnly: true,
    sameSite: "Strict",
    secure: http.req.header("origin")?.startsWith("https:"),
    maxAge: SESSION_MS.ui / 1000,
  });
}

export function dropSessionCookie(http: Context): void {
  deleteCookie(http, cookieName(http));
}

/** Hono's check covers what a form can send. A request of any other kind must not name a foreign origin either. */
export async function refuseOtherSites(http: Context, { project }: Runner): Promise<void> {
  if (http.req.method === "GET" || http.req.method === "HEAD") return;
  const isOwn = (origin: string): boolean =>
    origin === project.baseUrl || origin.replace(/^https?:\/\//, "") === http.req.header("host");
  const [origin, site] = [http.req.header("origin"), http.req.header("sec-fetch-site")];
  const passes = await csrf({ origin: isOwn })(http, async () => {}).then(
    () => site === "same-origin" || (origin === undefined ? site === undefined : isOwn(origin)),
    () => false,
  );
  if (!passes)
    throw forbidden(
      "auth/cross-site",
      "The request did not come from Millrace's own pages.",
      "A script sends a token instead of the cookie. Behind a proxy, set MILLRACE_BASE_URL.",
    );
}

export async function requireCaller(http: Context, runner: Runner, role: Role): Promise<Caller> {
  const bearer = /^bearer +(.*)$/i.exec(http.req.header("authorization") ?? "")?.[1];
  const token = bearer ?? getCookie(http, cookieName(http));
  const remedy =
    "Sign in, or send `Authorization: Bearer TOKEN` with a token from POST /auth/token.";
  if (!token) throw unauthenticated("auth/required", "Not authenticated.", remedy);
  if (bearer === undefined) await refuseOtherSites(http, runner);
  else if (!looksLikeToken(bearer))
    throw forbidden("auth/malformed", "The token is malformed.", remedy);

  const session = await authenticate(runner, token);
  if (!session)
    throw unauthenticated("auth/expired", "The token has expired or was revoked.", remedy);
  if (!hasRole(session.role, role))
    throw forbidden(
      "auth/forbidden",
      `This needs the ${role} role, and ${session.username} has the ${session.role} role.`,
      "Ask an admin.",
    );
  return { ...session, via: bearer === undefined ? "ui" : "rest_api" };
}
