import { type Connection, secretsOfConnection, unavailable } from "@millrace/core/engine";
import type { ConnectionType, ProviderContents } from "../child/providers.ts";
import { linkBundle, PACKAGE_PREFIX } from "../loader/link.ts";
import type { Project } from "../project/project.ts";
import { findProviders, type InstalledProvider } from "../project/providers.ts";
import type { Runner } from "../runner.ts";

const CALL_MS = 30_000;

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
  callChild,
}: Runner): Promise<(InstalledProvider & ProviderContents)[]> {
  const providers = findProviders(project);
  const error = unavailable(
    "provider/timed-out",
    "The providers did not load within 30s.",
    "Uninstall the one that hangs when it is imported.",
  );
  const contents = await callChild(
    "describeProviders",
    { modules: modulesOf(project, providers) },
    { afterMs: CALL_MS, error },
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
  { project, callChild }: Runner,
  connection: Connection,
): Promise<void> {
  const error = unavailable(
    "connection/timed-out",
    "The service did not answer within 30s.",
    "Check the host, the port and any firewall between.",
  );
  const input = { modules: modulesOf(project, findProviders(project)), connection };
  await callChild("testConnection", input, {
    afterMs: CALL_MS,
    error,
    secrets: secretsOfConnection(connection),
  });
}

/** Asking the providers takes a child process, so the function keeps their answer until they change. */
export function connectionTypesOf(runner: Runner): () => Promise<ConnectionType[]> {
  let known: { providers: string; types: Promise<ConnectionType[]> } | undefined;
  return () => {
    const providers = JSON.stringify(findProviders(runner.project));
    if (known?.providers !== providers) {
      const types = describeProviders(runner).then((all) =>
        all.flatMap((provider) => provider.connectionTypes),
      );
      types.catch(() => (known = undefined));
      known = { providers, types };
    }
    return known.types;
  };
}
