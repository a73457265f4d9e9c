import { join } from "node:path";
import { packArguments, root } from "../../../scripts/packages.mjs";
import { checkoutFiles, newFolder, run, snapshot } from "../test/repository.ts";

/** Packs and snapshots once for all the tests. */
export default async function setUp({ provide }) {
  const scratch = newFolder();
  await run(root, process.env.npm_execpath, ...packArguments(join(scratch, "tarballs")));
  await snapshot(join(scratch, "repository"), await checkoutFiles());
  // The first of the two builds from the snapshot starts from nothing, and the second reuses it.
  process.env.TURBO_CACHE_DIR = join(scratch, "turbo");
  provide("scratch", scratch);
  return () => run(root, "rm", "-rf", scratch);
}
