import { existsSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "@millrace/core";
import { type Connection, secretsOfConnection } from "@millrace/core/engine";
import { linkBundle, PACKAGE_PREFIX } from "../loader/link.ts";
import { runnerDir } from "../project/installation.ts";
import { unmetCore } from "../project/needed-core.ts";
import { findPackage, readManifest } from "../project/packages.ts";
import type { Project } from "../project/project.ts";
import type { Runtime } from "../runtime.ts";
import type { ConnectionType, ProviderContents } from "../worker/providers.ts";

export interface InstalledProvider {
  readonly name: string;
  readonly version: string;
  readonly source: "project" | "runner";
  readonly operatorFactories: readonly string[];
  /** Why it is refused without being imported. */
  readonly error: string | null;
}

const ERRAND_MS = 30_000;

/** The dependencies of the project and of the runner that name core as a peer. The project's own copy wins. */
export function findProviders({ home }: Project): InstalledProvider[] {
  const asked = existsSync(join(home, "package.json")) ? dependenciesOf(home) : [];
  const names = new Set([...dependenciesOf(runnerDir), ...asked]);
  return [...names].sort().flatMap((name) => {
    const [own, runners] = [findPackage(home, name), findPackage(runnerDir, name)];
    const folder = own ?? runners;
    if (!folder) return [];
    const { version, peerDependencies, millrace } = readManifest(folder);
    if (!peerDependencies?.["@millrace/core"]) return [];
    const unmet = unmetCore(folder);
    const error = unmet ? `${unmet.message} ${unmet.remedy}` : null;
    // Where the runner is installed in the project, both find the same folder.
    const isOwn = folder !== runners || asked.includes(name);
    return {
      name,
      version,
      source: isOwn ? "project" : "runner",
      operatorFactories: millrace?.operatorFactories ?? [],
      error,
    };
  });
}

function dependenciesOf(folder: string): string[] {
  const { dependencies, devDependencies } = readManifest(folder);
  return Object.keys({ ...dependencies, ...devDependencies });
}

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
  const { value } = await runErrand(
    "describeProviders",
    { modules: modulesOf(project, providers) },
    { afterMs: ERRAND_MS, error },
  );
  return providers.map((provider) => ({
    operators: [],
    connectionTypes: [],
    ...provider,
    ...value[provider.name],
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
