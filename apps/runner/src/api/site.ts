import { PasswordChecker } from "../auth/password-checker.ts";
import type { Notify } from "../engine/trouble.ts";
import type { Runtime } from "../runtime.ts";
import { connectionTypesOf } from "../services/providers.ts";
import type { ConnectionType } from "../worker/providers.ts";
import type { readHealth } from "./health.ts";

export interface SiteOptions {
  readonly runtime: Runtime;
  readonly notify: Notify;
  /** Settles once the first admin exists. */
  readonly welcomed: Promise<void>;
  health(this: void): ReturnType<typeof readHealth>;
}

/** What the requests to one server share. */
export interface Site extends SiteOptions {
  readonly passwords: PasswordChecker;
  connectionTypes(this: void): Promise<ConnectionType[]>;
}

export function createSite(options: SiteOptions): Site {
  const { runtime } = options;
  return {
    ...options,
    passwords: new PasswordChecker(runtime.store),
    connectionTypes: connectionTypesOf(runtime),
  };
}
