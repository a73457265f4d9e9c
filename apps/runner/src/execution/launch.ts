import { join } from "node:path";
import { runnerDir } from "../project/installation.ts";
import type { Project } from "../project/project.ts";
import { nodeRuntime, type Runtime, runtimeNamed } from "../project/runtimes.ts";

/** Returns the settings and the command that start a child. Node's are tuned to start fast. */
export function launchOf(project: Project, runtimeName: string): [Project, Runtime] {
  const runtime = runtimeNamed(project, runtimeName);
  if (runtime !== nodeRuntime) return [project, runtime];

  // Core keeps its compiled code there.
  const env: NodeJS.ProcessEnv = {
    ...project.env,
    MILLRACE_CODE_CACHE: join(project.stateDir, "cache"),
  };
  const [node, ...args] = runtime.command;
  if (env.NODE_EXTRA_CA_CERTS && parsesRootsAtStart(env)) {
    args.unshift("--require", join(runnerDir, "dist/child/extra-ca.cjs"));
    env.MILLRACE_EXTRA_CA_CERTS = env.NODE_EXTRA_CA_CERTS;
    delete env.NODE_EXTRA_CA_CERTS;
  }
  return [
    { ...project, env },
    { ...runtime, command: [node, ...args] },
  ];
}

/** See child/extra-ca.ts. A Node that may trust OpenSSL's store in place of its own is left alone. */
function parsesRootsAtStart(env: NodeJS.ProcessEnv): boolean {
  return (
    process.versions.node.startsWith("20.") &&
    !process.config.variables.node_shared_openssl &&
    !env.NODE_OPTIONS?.includes("openssl-ca")
  );
}
