// The packages that users install, and the copy of them that an install from a git URL gets.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function readPackageJson(folder) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

export function publishedPackages() {
  return ["packages", "apps"]
    .flatMap((group) => readdirSync(join(root, group)).map((name) => join(root, group, name)))
    .filter((folder) => existsSync(join(folder, "package.json")))
    .map((folder) => ({ folder, manifest: readPackageJson(folder) }))
    .filter(({ manifest }) => !manifest.private);
}

/** The arguments with which pnpm writes a tarball of each into the folder. */
export function packArguments(destination) {
  const filters = publishedPackages().map(({ manifest }) => `--filter=${manifest.name}`);
  return [...filters, "pack", "--pack-destination", destination];
}

export function tarballName({ name, version }) {
  return `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
}

/** Unpacks each tarball to `modules/NAME`, where the packages find one another. */
export function unpack(tarballs, modules) {
  for (const { manifest } of publishedPackages()) {
    const folder = join(modules, manifest.name);
    mkdirSync(folder, { recursive: true });
    const tarball = join(tarballs, tarballName(manifest));
    execFileSync("tar", ["-xzf", tarball, "-C", folder, "--strip-components=1"]);
    // npm would install these for a project that links the package.
    const { devDependencies: _, ...rest } = readPackageJson(folder);
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(rest, null, 2)}\n`);
  }
}
