import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("the licence of each font that is built into the pages goes with them", () => {
  const pages = new URL("../../runner/pages/", import.meta.url);
  const fonts = readdirSync(new URL("static", pages)).filter((name) => name.endsWith(".woff2"));
  const notices = readFileSync(new URL("LICENSES.md", pages), "utf8").split(/^## /m);
  for (const font of fonts) {
    const name = `@fontsource-variable/${font.split("-latin")[0]} `;
    expect(
      notices.find((notice) => notice.startsWith(name)),
      font,
    ).toContain("SIL OPEN FONT LICENSE");
  }
});
