import { refusal } from "@millrace/core";
import { type Connection, secretsOfConnection } from "@millrace/core/engine";
import { linkBundle, PACKAGE_PREFIX } from "../loader/link.ts";
import type { Project } from "../project/project.ts";
import { findProviders, type InstalledProvider } from "../project/providers.ts";
import type { Runtime } from "../runtime.ts";
import type { ConnectionType, ProviderContents } from "../worker/providers.ts";

const ERRAND_MS = 30_000;

function modulesOf(
  project: Project,
  providers: readonly InstalledProvider[],
): Record<string, string> {
  return Object.fromEntries(
    providers
      .filter(({ error }) => !error)
      .map(({ name }) => [
        name,
        linkBundle(project, `export * from ${JSON.stringify(PACKAGE_PREFIX + name)};`),
      ]),
  );
}

export async function describeProviders({
  project,
  runErrand,
}: Runtime): Promise<(InstalledProvider & ProviderContents)[]> {
  const providers = findProviders(project);
  const error = refusal(
    "provider/timed-out",
    "The providers did not load within 30s.",
    "Uninstall the one that hangs when it is imported.",
  );
  const contents = await runErrand(
    "describeProviders",
    { modules: modulesOf(project, providers) },
    { afterMs: ERRAND_MS, error },
  );
  return providers.map((provider) => ({
    operators: [],
    connectionTypes: [],
    ...provider,
    ...contents[provider.name],
  }));
}

/** Throws, with its secrets masked, unless the service behind the connection answers. */
export async function testConnection(
  { project, runErrand }: Runtime,
  connection: Connection,
): Promise<void> {
  const error = refusal(
    "connection/timed-out",
    "The service did not answer within 30s.",
    "Check the host, the port and any firewall between.",
  );
  const input = { modules: modulesOf(project, findProviders(project)), connection };
  await runErrand("testConnection", input, {
    afterMs: ERRAND_MS,
    error,
    secrets: secretsOfConnection(connection),
  });
}

/** Asking the providers takes a child process, so the function keeps their answer until they change. */
export function connectionTypesOf(runtime: Runtime): () => Promise<ConnectionType[]> {
  let known: { providers: string; types: Promise<ConnectionType[]> } | undefined;
  return () => {
    const providers = JSON.stringify(findProviders(runtime.project));
    if (known?.providers !== providers) {
      const types = describeProviders(runtime).then((all) =>
        all.flatMap((provider) => provider.connectionTypes),
      );
      types.catch(() => (known = undefined));
      known = { providers, types };
    }
    return known.types;
  };
}
