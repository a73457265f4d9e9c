import { PasswordChecker } from "../actions/password-checker.ts";
import type { Notify } from "../notify.ts";
import type { Runner } from "../runner.ts";
import type { Health } from "../views/health.ts";

export interface SiteOptions {
  readonly runner: Runner;
  readonly notify: Notify;
  /** Settles once the first admin exists. */
  readonly firstAdminReady: Promise<void>;
  health(this: void): Promise<Health>;
}

/** What the requests to one server share. */
export interface Site extends SiteOptions {
  readonly passwords: PasswordChecker;
}

export function createSite(options: SiteOptions): Site {
  return { ...options, passwords: new PasswordChecker(options.runner) };
}
