import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/** Runs the first example of a package's README as a script, and resolves to what it prints. */
export async function runFirstExample(packageUrl, env) {
  const root = fileURLToPath(packageUrl);
  const [, code] = /```ts\n(.*?)```/s.exec(await readFile(join(root, "README.md"), "utf8"));
  const folder = await mkdtemp(join(root, "test", ".readme-"));
  try {
    await writeFile(join(folder, "example.mjs"), code.replace(/(process\.env\.\w+)!/g, "$1"));
    const run = promisify(execFile);
    const options = { cwd: folder, env: { ...process.env, ...env } };
    return (await run(process.execPath, ["example.mjs"], options)).stdout;
  } finally {
    await rm(folder, { recursive: true });
  }
}
