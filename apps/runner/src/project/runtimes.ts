import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type MillraceError, refusal } from "@millrace/core";
import { NODE_RUNTIME } from "@millrace/core/engine";
import { findUsablePackage, runnerDir } from "./installation.ts";
import { readPackageJson } from "./package-json.ts";
import type { Project } from "./project.ts";
import { findProviders, type InstalledProvider } from "./providers.ts";

/** A kind of DAG file, and the program that loads such files and runs their tasks. */
export interface Runtime {
  readonly name: string;
  /** Each extension includes its dot, as in `.py`. */
  readonly extensions: readonly string[];
  /** The program and its arguments. It starts a child that speaks the protocol in docs/runtimes.md. */
  readonly command: readonly [string, ...string[]];
  /** The command starts a template, from which each child is forked. */
  readonly forks?: boolean;
  /** The path of a module that picks the runtime's files and turns its answers into manifests. */
  readonly adapter?: string;
}

export const nodeRuntime: Runtime = {
  name: NODE_RUNTIME,
  extensions: [".ts", ".mts", ".js", ".mjs"],
  // Any V8 flag here would make Node compile its own modules anew, which doubles its start.
  command: [
    process.execPath,
    join(runnerDir, "dist/child/main.cjs"),
    dirname(fileURLToPath(import.meta.resolve("@millrace/core"))),
  ],
};

export interface InstalledRuntimes {
  /** Node's runtime comes first. */
  readonly runtimes: readonly Runtime[];
  /** The packages whose declarations were left out, and why. */
  readonly refused: readonly { readonly folder: string; readonly error: MillraceError }[];
}

/** Reads `millrace.runtimes` in the package.json of each provider, and imports none of their code. */
export function findRuntimes(project: Pick<Project, "home">): InstalledRuntimes {
  const runtimes = [nodeRuntime];
  const refused = [];
  const isOwn = ({ source }: InstalledProvider): number => Number(source === "project");
  for (const provider of findProviders(project).sort((a, b) => isOwn(b) - isOwn(a))) {
    const folder = findUsablePackage(project.home, provider.name) as string;
    for (const declared of [readPackageJson(folder).millrace?.runtimes ?? []].flat()) {
      const flaw = provider.error ?? flawOf(declared, runtimes);
      if (flaw === undefined) runtimes.push(located(declared as Runtime, folder));
      // A runtime that the runner brings along gives way to one of the project's.
      else if (isOwn(provider)) refused.push({ folder, error: invalid(provider, flaw) });
    }
  }
  return { runtimes, refused };
}

/** Throws if no installed package adds a runtime of this name. */
export function runtimeNamed(project: Pick<Project, "home">, name: string): Runtime {
  if (name === nodeRuntime.name) return nodeRuntime;
  const found = findRuntimes(project).runtimes.find((runtime) => runtime.name === name);
  if (found) return found;
  throw refusal(
    "runtime/missing",
    `No package installed in ${project.home} adds the runtime "${name}".`,
    "Install the package that adds it, on every machine that loads DAG files or runs tasks.",
  );
}

function flawOf(declared: unknown, known: readonly Runtime[]): string | undefined {
  const { name, extensions, command, adapter = "./" } = Object(declared) as Record<string, unknown>;
  if (typeof name !== "string" || !/^[a-z][a-z0-9-]*$/.test(name))
    return 'Its "name" is not made of small letters, digits and hyphens.';
  if (!isListOf(extensions, /^(\.[\w-]+)+$/))
    return 'Its "extensions" is not a list such as [".py"].';
  if (!isListOf(command, /./)) return 'Its "command" is not a list of a program and its arguments.';
  if (!isListOf([adapter], /^\.\//)) return 'Its "adapter" is not a path that starts with "./".';
  const rival = known.find(
    (other) => other.name === name || other.extensions.some((end) => extensions.includes(end)),
  );
  return rival && `The runtime "${rival.name}" already has that name or one of its extensions.`;
}

function isListOf(value: unknown, pattern: RegExp): value is string[] {
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((item) => typeof item === "string" && pattern.test(item))
  );
}

/** A word that starts with `./` is a file of the package, and `node` is the runner's own Node. */
function located({ name, extensions, command, forks, adapter }: Runtime, folder: string): Runtime {
  const locate = (word: string): string => (word.startsWith("./") ? join(folder, word) : word);
  const [program, ...args] = command;
  return {
    name,
    extensions,
    forks: forks === true,
    adapter: adapter && locate(adapter),
    command: [program === "node" ? process.execPath : locate(program), ...args.map(locate)],
  };
}

function invalid({ name }: InstalledProvider, flaw: string): MillraceError {
  return refusal(
    "runtime/invalid",
    `${name} declares a runtime that cannot be used. ${flaw}`,
    `Correct "millrace.runtimes" in its package.json, or remove the package.`,
  );
}
