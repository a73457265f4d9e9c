// These tests install from the npm registry, so `npm test` leaves them to `npm run test:install`.
import { defineConfig } from "vitest/config";
import shared from "../../../vitest.config.ts";

export default defineConfig({
  test: {
    ...shared.test,
    include: ["install/*.test.ts"],
    globalSetup: "install/set-up.ts",
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
