// Backs every `npm run` command. It needs only Node and npm: it fetches the pinned pnpm, installs,
// builds, and then does what was asked.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const callerFolder = process.env.INIT_CWD ?? process.cwd();
const [command, ...args] = process.argv.slice(2);

Object.assign(process.env, {
  DO_NOT_TRACK: "1",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  // Part of turbo's cache key, so that one Node version never replays another's results.
  MILLRACE_NODE: process.version,
});

/** Set-up prints to stderr, which keeps the command's own stdout clean. */
function pnpm(pnpmArgs, stdout = process.stderr) {
  const { status } = spawnSync("npx", ["-y", "--prefer-offline", packageManager, ...pnpmArgs], {
    cwd: root,
    stdio: ["ignore", stdout, "inherit"],
  });
  if (status !== 0) process.exit(status ?? 1);
}

function build() {
  pnpm(["install", "--frozen-lockfile", "--reporter=append-only", "--loglevel=warn"]);
  pnpm(["exec", "turbo", "run", "build", "--output-logs=errors-only"]);
}

async function node(script, scriptArgs, env = {}) {
  const child = spawn(process.execPath, [join(root, script), ...scriptArgs], {
    cwd: callerFolder,
    stdio: "inherit",
    env: { ...env, ...process.env },
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, "exit");
  process.exit(code ?? 128 + constants.signals[signal]);
}

build();
switch (command) {
  case "build":
    break;
  case "start":
    await node("apps/runner/bin/millrace.js", args.length > 0 ? args : ["standalone"], {
      MILLRACE_HOME: join(root, "apps/examples"),
    });
    break;
  case "test": {
    pnpm(["run", "lint"], process.stdout);
    const { runWithServices } = await import("./test-services.mjs");
    const turbo = ["exec", "turbo", "run", "typecheck", "test", "--concurrency=1", ...args];
    process.exitCode = await runWithServices(
      ["npx", "-y", "--prefer-offline", packageManager, ...turbo],
      { cwd: root },
    );
    break;
  }
  case "bench":
  case "conformance":
    await node(`apps/${command}/dist/main.js`, args);
    break;
  case "format":
    pnpm(["exec", "biome", "format", "--write"]);
    break;
  default:
    throw new Error(`Unknown command: ${command}`);
}
