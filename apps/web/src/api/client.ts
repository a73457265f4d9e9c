// The typed client. Its types come from the server's own declarations, so a change there that breaks a page does not compile.
import type { Api } from "@millrace/runner/src/api/endpoints.ts";

export type Route = keyof Api;
export type Reply<R extends Route> = Api[R]["reply"];
export type Body<R extends Route> = Api[R]["body"];

export type Request<R extends Route> = {
  query?: Api[R]["query"];
} & (keyof Api[R]["params"] extends never ? unknown : { params: Api[R]["params"] }) &
  (undefined extends Body<R> ? unknown : { body: Body<R> });

interface Problem {
  readonly detail?: string | readonly { loc: readonly string[]; msg: string }[];
  readonly message?: string;
  readonly remedy?: string;
}

export class ApiError extends Error {
  /** Zero when no answer came. */
  readonly status: number;
  readonly remedy: string;

  constructor(status: number, { detail, message, remedy = "" }: Problem) {
    const issues =
      typeof detail === "object" &&
      detail.map(({ loc, msg }) => `${loc.slice(1).join(".")}: ${msg}.`);
    super(issues ? issues.join(" ") : (message ?? `The server answered with status ${status}.`));
    this.status = status;
    this.remedy = remedy;
  }
}

export function searchOf(values: object): string {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length > 0 ? `?${new URLSearchParams(given as [string, string][])}` : "";
}

/** Live updates wait for the reads under way, so one that is never answered would end them. */
const READ_LIMIT_MS = 45_000;

export async function api<R extends Route>(route: R, request: Request<R>): Promise<Reply<R>> {
  const {
    params = {},
    query = {},
    body,
  } = request as { params?: Record<string, string>; query?: object; body?: unknown };
  const [method, template = ""] = route.split(" ");
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) =>
    encodeURIComponent(params[name] ?? ""),
  );
  const response = await fetch(path + searchOf(query), {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: method === "GET" ? AbortSignal.timeout(READ_LIMIT_MS) : undefined,
  }).catch(() => {
    throw new ApiError(0, {
      message: "The server does not answer.",
      remedy: "Check that Millrace is running.",
    });
  });
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => ({})));
  return response.status === 204 ? undefined : response.json();
}
