import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readProject } from "./project.ts";

test("in a folder of a project, the remedy names the project instead of starting another", () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "millrace-test-")));
  const inside = join(home, "dags", "sales");
  mkdirSync(inside, { recursive: true });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(inside);
  onTestFinished(() => {
    cwd.mockRestore();
    rmSync(home, { recursive: true });
  });
  expect(() => readProject({})).toThrow(
    expect.objectContaining({
      code: "project/not-found",
      remedy: `Run the command from the project that it lies in: ${home}`,
    }),
  );
});
