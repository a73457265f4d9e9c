import { appendFileSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";
import manifest from "./package.json" with { type: "json" };

/** The server sends these as they are, and so spends nothing on compression. */
const precompress: Plugin = {
  name: "precompress",
  async writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((each) => /\.(js|css)$/.test(each))) {
      const bytes = await this.fs.readFile(`${dir}/${name}`);
      await this.fs.writeFile(`${dir}/${name}.gz`, gzipSync(bytes, { level: 9 }));
    }
  },
};

/** Vite lists the packages that modules come from, and the fonts come through a style sheet. */
const fontLicenses: Plugin = {
  name: "font-licenses",
  writeBundle({ dir }) {
    for (const [name, version] of Object.entries(manifest.devDependencies)) {
      if (!name.startsWith("@fontsource")) continue;
      const text = readFileSync(new URL(`node_modules/${name}/LICENSE`, import.meta.url), "utf8");
      appendFileSync(`${dir}/LICENSES.md`, `\n## ${name} - ${version}\n\n${text}`);
    }
  },
};

export default defineConfig({
  plugins: [react(), precompress, fontLicenses],
  build: {
    outDir: "../runner/pages",
    emptyOutDir: true,
    assetsDir: "static",
    // The first with light-dark(), mod() and CSS nesting.
    cssTarget: ["chrome125", "firefox120", "safari17.5"],
    // A dependency has directives for a compiler that is not used here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "LICENSES.md" },
  },
  server: { proxy: { "^/(api|auth)/": { target: "http://127.0.0.1:8080" } } },
});
