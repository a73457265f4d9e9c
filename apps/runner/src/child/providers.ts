// Providers are user code too, so only a child imports them.
import { pathToFileURL } from "node:url";
import { type HookType, refusal, withHook } from "@millrace/core";
import {
  type Connection,
  connectionSettings,
  hookSpecOf,
  jsonSchemaOf,
  operatorSpecOf,
  toErrorRecord,
} from "@millrace/core/engine";
import type { CallContext } from "./parent.ts";

/** For each provider package, the path of a module that exports all that it does. */
export interface ProviderModules {
  readonly modules: Readonly<Record<string, string>>;
}

export interface ConnectionType {
  readonly name: string;
  readonly aliases: readonly string[];
  /** JSON Schema of its settings, from which the form is made. */
  readonly schema: Record<string, unknown> | null;
  readonly canTest: boolean;
}

export interface ProviderContents {
  readonly operators: string[];
  readonly connectionTypes: ConnectionType[];
  /** This says why the provider cannot be imported. */
  readonly error: string | null;
}

async function exportsOf(path: string): Promise<[name: string, value: unknown][]> {
  return Object.entries((await import(pathToFileURL(path).href)) as object);
}

export async function describeProviders({
  modules,
}: ProviderModules): Promise<Record<string, ProviderContents>> {
  const described: Record<string, ProviderContents> = {};
  for (const [name, path] of Object.entries(modules)) {
    described[name] = await exportsOf(path).then(contentsOf, (error: unknown) => ({
      operators: [],
      connectionTypes: [],
      error: toErrorRecord(error).message,
    }));
  }
  return described;
}

function contentsOf(exported: readonly [string, unknown][]): ProviderContents {
  const specs = [...new Set(exported.flatMap(([, value]) => hookSpecOf(value) ?? []))];
  return {
    operators: exported.filter(([, value]) => operatorSpecOf(value)).map(([name]) => name),
    connectionTypes: specs.map((spec) => ({
      name: spec.name,
      aliases: spec.aliases ?? [],
      schema: jsonSchemaOf(spec.connection),
      canTest: spec.test !== undefined,
    })),
    error: null,
  };
}

export interface TestInput extends ProviderModules {
  readonly connection: Connection;
}

/** Throws unless the service behind the connection answers. */
export async function runHookTest(
  { modules, connection }: TestInput,
  { parent, signal }: CallContext,
): Promise<void> {
  const { connType } = connection;
  for (const path of Object.values(modules)) {
    // A provider that does not load is no reason not to ask the others.
    for (const [, value] of await exportsOf(path).catch(() => [])) {
      const spec = hookSpecOf(value);
      if (!spec?.test || ![spec.name, ...(spec.aliases ?? [])].includes(connType)) continue;
      const mask = (secret: unknown): void => parent.write(["mask", String(secret)]);
      return withHook(
        value as HookType<unknown>,
        connectionSettings(connection),
        (hook) => spec.test?.(hook),
        { signal, mask },
      );
    }
  }
  throw refusal(
    "connection/untestable",
    `No installed provider can test a connection of type "${connType}".`,
    "See the types with: millrace providers list",
  );
}
