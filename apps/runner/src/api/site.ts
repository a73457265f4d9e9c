import { PasswordChecker } from "../auth/sign-in.ts";
import type { Notify } from "../engine/trouble.ts";
import type { Runtime } from "../runtime.ts";
import { describeProviders, findProviders } from "../services/providers.ts";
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
  // Asking the providers takes a child process, so the answer stands until they change.
  let known: { providers: string; types: Promise<ConnectionType[]> } | undefined;
  return {
    ...options,
    passwords: new PasswordChecker(runtime.store),
    connectionTypes() {
      const providers = JSON.stringify(findProviders(runtime.project));
      if (known?.providers !== providers) {
        const types = describeProviders(runtime).then((all) =>
          all.flatMap((provider) => provider.connectionTypes),
        );
        types.catch(() => (known = undefined));
        known = { providers, types };
      }
      return known.types;
    },
  };
}
