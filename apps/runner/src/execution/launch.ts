import type { SpawnOptions } from "node:child_process";
import { join } from "node:path";
import { findPython } from "@millrace/core";
import { withoutSecrets } from "@millrace/core/engine";
import { runnerDir } from "../project/installation.ts";
import { followHomeLink, type Project } from "../project/project.ts";
import { nodeRuntime, type Runtime, runtimeNamed } from "../project/runtimes.ts";
import { taskDatabaseMark } from "../project/task-database.ts";

/** How a child, or the template of children, is started. */
export interface Launch {
  readonly runtime: Runtime;
  readonly options: SpawnOptions & { readonly env: NodeJS.ProcessEnv };
}

export function launchOf(project: Project, runtimeName: string): Launch {
  followHomeLink(project);
  const runtime = runtimeNamed(project, runtimeName);
  const env: NodeJS.ProcessEnv = {
    ...withoutSecrets(project.env),
    ...taskDatabaseMark(project),
    MILLRACE_HOME: project.home,
    MILLRACE_PARALLELISM: String(project.parallelism),
    PWD: project.home,
  };
  const [program, ...args] = runtime.command;
  if (runtime === nodeRuntime) {
    // Node's start is tuned to be fast. Core keeps its compiled code there.
    env.MILLRACE_CODE_CACHE = join(project.stateDir, "cache");
    if (env.NODE_EXTRA_CA_CERTS && parsesRootsAtStart(env)) {
      args.unshift("--require", join(runnerDir, "dist/child/extra-ca.cjs"));
      env.MILLRACE_EXTRA_CA_CERTS = env.NODE_EXTRA_CA_CERTS;
      delete env.NODE_EXTRA_CA_CERTS;
    }
  }
  const found = program === "python" ? findPython(project.home, project.env) : program;
  return {
    runtime: { ...runtime, command: [found, ...args] },
    options: { cwd: project.home, env, stdio: ["ignore", "pipe", "pipe", "pipe"] },
  };
}

/** See child/extra-ca.ts. A Node that may trust OpenSSL's store in place of its own is left alone. */
function parsesRootsAtStart(env: NodeJS.ProcessEnv): boolean {
  return (
    process.versions.node.startsWith("20.") &&
    !process.config.variables.node_shared_openssl &&
    !env.NODE_OPTIONS?.includes("openssl-ca")
  );
}
