import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { refusal } from "@millrace/core";
import { runnerDir } from "../project/installation.ts";
import { readPackageJson } from "../project/package-json.ts";
import { unwritable } from "../project/state-dir.ts";
import { type NewPackage, standaloneSettings, workspaceSettings } from "./package-files.ts";

const MAX_NAME_LENGTH = 30;

/** Writes a working provider package. Among Millrace's own packages, it is made like them. */
export function createProvider(
  name: string,
  givenFolder: string | undefined,
): NewPackage & { inWorkspace: boolean } {
  if (name.length > MAX_NAME_LENGTH || !/^[a-z][a-z\d]*(-[a-z\d]+)*$/.test(name)) {
    throw refusal(
      "provider/invalid-name",
      `"${name}" cannot be the name of a provider.`,
      `Give the service's name in up to ${MAX_NAME_LENGTH} small letters, digits and hyphens, such as google-sheets.`,
    );
  }
  const folder = resolve(givenFolder ?? defaultFolder(name));
  requireEmpty(folder);
  const inWorkspace = holdsOurPackages(dirname(folder));
  const provider = {
    name: inWorkspace ? `@millrace/provider-${name}` : `millrace-provider-${name}`,
    description: `A Millrace provider for ${name}`,
    folder,
  };
  writeAllOrNone(folder, () => ({
    ...starterFiles(name, provider.name),
    // npm follows the path to core from the real folder.
    ...(inWorkspace ? workspaceSettings : standaloneSettings)({
      ...provider,
      folder: realpathSync(folder),
    }),
  }));
  return { ...provider, inWorkspace };
}

function defaultFolder(name: string, from = process.cwd()): string {
  if (holdsOurPackages(join(from, "packages"))) return join(from, "packages", `provider-${name}`);
  return dirname(from) === from ? `millrace-provider-${name}` : defaultFolder(name, dirname(from));
}

function holdsOurPackages(folder: string): boolean {
  const core = join(folder, "core");
  return existsSync(join(core, "package.json")) && readPackageJson(core).name === "@millrace/core";
}

function requireEmpty(folder: string): void {
  if (!existsSync(folder)) return;
  if (statSync(folder).isDirectory() && readdirSync(folder).every((name) => name === ".git"))
    return;
  throw refusal(
    "provider/folder-taken",
    `${folder} exists, and is not an empty folder.`,
    "Choose another name, or give another folder after it.",
  );
}

function starterFiles(name: string, packageName: string): Record<string, string> {
  const spellings: Record<string, string> = {
    "acme-package": packageName,
    "acme-name": name,
    acme_name: name.replaceAll("-", "_"),
    acmeName: name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()),
  };
  const placeholder = new RegExp(Object.keys(spellings).join("|"), "g");
  const starter = join(runnerDir, "starter/provider");
  return Object.fromEntries(
    readdirSync(starter, { recursive: true, encoding: "utf8" })
      .filter((file) => statSync(join(starter, file)).isFile())
      .map((file) => [
        file,
        readFileSync(join(starter, file), "utf8").replace(placeholder, (word) => spellings[word]!),
      ]),
  );
}

function writeAllOrNone(folder: string, files: () => Record<string, string>): void {
  const made: (string | undefined)[] = [];
  try {
    made.push(mkdirSync(folder, { recursive: true }));
    for (const [file, text] of Object.entries(files())) {
      const path = join(folder, file);
      made.push(mkdirSync(dirname(path), { recursive: true }), path);
      writeFileSync(path, text);
    }
  } catch (cause) {
    for (const path of made) if (path) rmSync(path, { recursive: true, force: true });
    throw unwritable(folder, cause);
  }
}
