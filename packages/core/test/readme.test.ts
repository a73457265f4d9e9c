import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("the README's example prints what it says", () => {
  const cwd = new URL("..", import.meta.url);
  const [, code] = /^```ts\n(.*?)^```/ms.exec(readFileSync(new URL("README.md", cwd), "utf8"));
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", code], {
    cwd,
    encoding: "utf8",
    env: {},
  });
  expect(printed).toBe("success 14\n");
});
