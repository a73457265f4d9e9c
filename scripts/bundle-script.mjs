// Makes a package start fast under Node. Each DAG file gets processes of its own, and compiling core
// anew was the largest part of their start. V8 can cache the compiled code of a script, but under
// Node 20 not that of a module. Run it in the package's folder:
//
//   node ../../scripts/bundle-script.mjs ENTRY...
//
// All entries go into one script, and each entry under dist/ becomes a module that exports its part.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = process.argv.slice(2);
const options = {
  bundle: true,
  write: false,
  platform: "node",
  target: "node20",
  external: Object.keys(dependencies),
  logLevel: "warning",
};

const nameOf = (entry) => relative("src", entry).replace(/\.ts$/, "");
const parts = entries.map((entry) => `export * as "${nameOf(entry)}" from "./${entry}";`);
const {
  outputFiles: [{ text }],
} = await build({
  ...options,
  stdin: { contents: parts.join("\n"), resolveDir: "." },
  format: "cjs",
  // A cached script cannot use import(). A pattern with \p{…} is slow to build, so it waits for its use.
  supported: { "dynamic-import": false, "regexp-unicode-property-escapes": false },
});
const name = `script-${createHash("sha256").update(text).digest("hex").slice(0, 16)}.cjs`;
writeFileSync(join("dist", name), text);
const loader = readFileSync(new URL("load-script.cjs", import.meta.url), "utf8");
writeFileSync("dist/load-script.cjs", loader.replace("SCRIPT_NAME", name));

for (const entry of entries) {
  const { metafile } = await build({
    ...options,
    entryPoints: [entry],
    format: "esm",
    metafile: true,
  });
  const file = `dist/${nameOf(entry)}.js`;
  const loaderPath = `./${relative(dirname(file), "dist/load-script.cjs")}`;
  mkdirSync(dirname(file), { recursive: true });
  const part = `require("${loaderPath}")["${nameOf(entry)}"]`;
  writeFileSync(
    file,
    `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
export const { ${Object.values(metafile.outputs)[0].exports.join(", ")} } = ${part};
`,
  );
}
