import { existsSync } from "node:fs";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import type { MiddlewareHandler } from "hono";
import { runnerDir } from "../project/installation.ts";

/** Serves the built pages. They hold no data, so they need no sign-in. */
export function servePages(): MiddlewareHandler {
  const root = join(runnerDir, "pages");
  const isBuilt = existsSync(root);
  const files = isBuilt && serveStatic({ root, precompressed: true });
  const index = isBuilt && serveStatic({ root, path: "index.html" });

  return async (http, next) => {
    const { path } = http.req;
    if (/^\/(api|auth)(\/|$)/.test(path)) return next();
    if (!files || !index) return http.text("The pages are not built. Run: npm run build", 503);
    // Each file's name holds a hash of its content.
    const isFile = path.startsWith("/static/");
    http.header("Cache-Control", isFile ? "public, max-age=31536000, immutable" : "no-cache");
    return (isFile ? files : index)(http, async () => {
      http.header("Cache-Control", "no-store");
      await next();
    });
  };
}
