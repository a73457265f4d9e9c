import { expect, onTestFinished, test } from "vitest";
import { startProgram } from "./programs.ts";

const context = { defer: (step) => onTestFinished(() => step()) };

test.each([
  ["process.exit(3)", "(3)"],
  ["process.kill(process.pid, 'SIGKILL')", "(SIGKILL)"],
])("a program that ends with %s is no longer alive", async (code, words) => {
  const program = startProgram(context, [process.execPath, "--eval", code]);
  program.expectAlive();
  await program.succeeded().catch(() => {});
  expect(() => program.expectAlive()).toThrow(`ended by itself ${words}`);
});
