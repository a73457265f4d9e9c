// Joins a package's many small modules into a few files, since Node takes about a millisecond to
// load each and every command and task process would pay that. Run it in the package's folder:
//
//   node ../../scripts/bundle.mjs [--inline PACKAGE]... ENTRY...
//
// Entries keep their paths under dist/, and what they share goes to dist/chunks/.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { values, positionals } = parseArgs({
  options: { inline: { type: "string", multiple: true, default: [] } },
  allowPositionals: true,
});
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

await build({
  entryPoints: positionals,
  outbase: "src",
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter(
    (name) => !values.inline.includes(name),
  ),
  logLevel: "warning",
});
