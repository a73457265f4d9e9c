import type { Connection } from "./connection.ts";
import { parseConnection } from "./uri.ts";

type Environment = Readonly<Record<string, string | undefined>>;

/** The first of each that is set wins. */
export const CONNECTION_PREFIXES = ["MILLRACE_CONN_", "AIRFLOW_CONN_"];
const VARIABLE_PREFIXES = ["MILLRACE_VAR_", "AIRFLOW_VAR_"];

/** A blank value counts as not set, which is how Compose files and CI pass on a missing one. */
export function connectionFromEnvironment(env: Environment, id: string): Connection | undefined {
  for (const name of namesFor(id, CONNECTION_PREFIXES)) {
    const text = env[name]?.trim();
    if (text) return parseConnection(text, `The connection in ${name}`);
  }
  return undefined;
}

export function variableFromEnvironment(env: Environment, key: string): string | undefined {
  return namesFor(key, VARIABLE_PREFIXES)
    .map((name) => env[name])
    .find((value) => value !== undefined);
}

/** Lower-case and sorted. Nothing is parsed, so one bad connection does not hide the others. */
export function connectionIdsInEnvironment(env: Environment): string[] {
  const names = Object.keys(env).filter((name) => env[name]?.trim());
  return idsAmong(names, CONNECTION_PREFIXES);
}

/** Lower-case and sorted. */
export function variableKeysInEnvironment(env: Environment): string[] {
  const names = Object.keys(env).filter((name) => env[name] !== undefined);
  return idsAmong(names, VARIABLE_PREFIXES);
}

/** The id that an environment variable's name stands for, if a look-up would find it. */
export function idInName(name: string, prefixes: readonly string[]): string | undefined {
  const prefix = prefixes.find((start) => name.startsWith(start));
  const id = prefix && name.slice(prefix.length).toLowerCase();
  return id && namesFor(id, prefixes).includes(name) ? id : undefined;
}

function namesFor(id: string, prefixes: readonly string[]): string[] {
  return prefixes.map((prefix) => prefix + id.toUpperCase());
}

function idsAmong(names: readonly string[], prefixes: readonly string[]): string[] {
  return [...new Set(names.flatMap((name) => idInName(name, prefixes) ?? []))].sort();
}
