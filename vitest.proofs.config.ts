import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

// The tests that are too slow for `npm test`. `npm run test:proofs` runs them.
export default defineConfig({ test: { ...base.test, include: ["test/**/*.proof.ts"] } });
