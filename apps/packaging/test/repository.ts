import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { root } from "../../../scripts/packages.mjs";

export const tool = (name) => join(root, "node_modules/.bin", name);

export const newFolder = () => realpathSync(mkdtempSync(join(tmpdir(), "millrace-packaging-")));

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** A user's environment: without what npm, pnpm, turbo and vitest have added for this test. */
export function plainEnvironment() {
  const added =
    /^(npm_(?!config_(registry|cache|userconfig)$)|pnpm_|INIT_CWD|NODE_(PATH|ENV)|VITEST|MILLRACE_(?!TEST_)|AIRFLOW_|GIT_(DIR|INDEX_FILE|WORK_TREE)|CI$|FORCE_COLOR)/i;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !added.test(name))),
    PATH: process.env.PATH.split(":")
      .filter((folder) => !folder.endsWith("node_modules/.bin"))
      .join(":"),
    NO_COLOR: "1",
    MILLRACE_LOAD_TIMEOUT: "60s",
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_fund: "false",
  };
}

/** Resolves to what the program prints on stdout, and rejects with all its output if it fails. */
export async function run(cwd, program, ...args) {
  const options = { cwd, env: plainEnvironment(), maxBuffer: 2 ** 26 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** The checkout's files as they are now, committed or not. */
export async function checkoutFiles() {
  const listed = await run(root, "git", "ls-files", "-coz", "--exclude-standard");
  return listed.split("\0").filter((file) => file && existsSync(join(root, file)));
}

/** Makes a repository whose one commit holds those files. */
export async function snapshot(folder, files) {
  for (const file of files) cpSync(join(root, file), join(folder, file));
  const git = (...args) => run(folder, "git", ...args);
  await git("init", "--initial-branch=main");
  await git("add", "--all");
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
  await git(...settings.flatMap((setting) => ["-c", setting]), "commit", "--message=Snapshot");
  return folder;
}
