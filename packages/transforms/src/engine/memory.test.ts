import { expect, test } from "vitest";
import { complaint } from "../../test/files.ts";
import { MIB, memoryLimit } from "./memory.ts";

const MACHINE = 10_000 * MIB;

test.each([
  [{}, 1, 6000],
  [{ MILLRACE_PARALLELISM: "8" }, 1, 750],
  [{ MILLRACE_PARALLELISM: "8" }, 3, 250],
  [{ MILLRACE_PARALLELISM: "1000" }, 2, 128],
  [{ MILLRACE_PARALLELISM: "8", MILLRACE_TRANSFORM_MEMORY: "2GiB" }, 1, 2048],
  [{ MILLRACE_TRANSFORM_MEMORY: "64 mib" }, 4, 64],
])("with %j, each of %d operations gets %d MiB", (env, operations, mebibytes) => {
  expect(memoryLimit(env, MACHINE, operations)).toBe(mebibytes * MIB);
});

test.each(["512", "1MB", "lots"])("%s is no memory limit", async (size) => {
  const env = { MILLRACE_TRANSFORM_MEMORY: size };
  expect(await complaint(() => memoryLimit(env, MACHINE, 1))).toContain(
    "MILLRACE_TRANSFORM_MEMORY",
  );
});
