import { PasswordChecker } from "../auth/password-checker.ts";
import type { ConnectionType } from "../child/providers.ts";
import type { Notify } from "../notify.ts";
import type { Runner } from "../runner.ts";
import { connectionTypesOf } from "../views/providers.ts";
import type { readHealth } from "./health.ts";

export interface SiteOptions {
  readonly runner: Runner;
  readonly notify: Notify;
  /** Settles once the first admin exists. */
  readonly firstAdminReady: Promise<void>;
  health(this: void): ReturnType<typeof readHealth>;
}

/** What the requests to one server share. */
export interface Site extends SiteOptions {
  readonly passwords: PasswordChecker;
  connectionTypes(this: void): Promise<ConnectionType[]>;
}

export function createSite(options: SiteOptions): Site {
  const { runner } = options;
  return {
    ...options,
    passwords: new PasswordChecker(runner.store),
    connectionTypes: connectionTypesOf(runner),
  };
}
