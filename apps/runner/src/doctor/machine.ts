import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../project/project.ts";
import { unwritable } from "../project/state-dir.ts";
import { failure, type Finding, ok, warning } from "./finding.ts";

export function examineNode(version: string): Finding {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return ok("node", `Node ${version}`);
  return {
    check: "node",
    status: "error",
    message: `Node ${version} is too old.`,
    remedy: "Install Node 20.19 or later.",
  };
}

const LOW_SPACE_BYTES = 512 * 1024 * 1024;

export function examineFolders({ dagsDir, stateDir, filesDir }: Project): Finding[] {
  const writable = (folder: string): Finding => {
    const probe = join(folder, `.probe-${randomUUID()}`);
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(probe, "probe");
      rmSync(probe);
    } catch (cause) {
      return failure("folders", unwritable(folder, cause));
    }
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize >= LOW_SPACE_BYTES) return ok("folders", `${folder} can be written`);
    return warning(
      "folders",
      `The disk of ${folder} has under 512 MiB free.`,
      "Free some space, as with: millrace db clean --older-than 90d",
    );
  };
  const noDags = warning(
    "folders",
    `${dagsDir} does not exist, which suits only a worker or a web server.`,
    "Start a project with: millrace init",
  );
  return [...(existsSync(dagsDir) ? [] : [noDags]), writable(stateDir), writable(filesDir)];
}
