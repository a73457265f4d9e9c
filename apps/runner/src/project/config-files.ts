import { existsSync } from "node:fs";
import { join } from "node:path";

export const CONFIG_FILES = ["ts", "mts", "js", "mjs"].map((end) => `millrace.config.${end}`);

export function findConfigFiles(home: string): string[] {
  return CONFIG_FILES.filter((name) => existsSync(join(home, name)));
}
