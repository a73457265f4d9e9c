// Runs the package's script. Where MILLRACE_CODE_CACHE names a folder, its compiled code is kept there.
// The build copies this file beside the script, and fills in the name, which holds a hash of the code.
const { mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");

const name = "SCRIPT_NAME";
const filename = path.join(__dirname, name);
const folder = process.env.MILLRACE_CODE_CACHE;
const cacheFile = folder && path.join(folder, `${name}.${process.version}`);

/** The cache only saves time, so a folder that cannot be read or written is no error. */
function withCache(use) {
  try {
    return cacheFile ? use() : undefined;
  } catch {
    return undefined;
  }
}

/** Most tasks use none of these, and Node takes milliseconds to load them. */
const LOADED_ON_USE = new Set(["node:child_process", "node:crypto", "node:os"]);
const requireOnUse = (id) =>
  LOADED_ON_USE.has(id) ? new Proxy({}, { get: (_, key) => require(id)[key] }) : require(id);

const cachedData = withCache(() => readFileSync(cacheFile));
const source = `(function (module, require) {"use strict";${readFileSync(filename, "utf8")}\n})`;
const script = new Script(source, { filename, cachedData });
script.runInThisContext()(module, requireOnUse);

if (!cachedData || script.cachedDataRejected) {
  withCache(() => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  });
}
