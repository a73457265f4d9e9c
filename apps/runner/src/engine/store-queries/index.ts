import { NODE_RUNTIME } from "@millrace/core/engine";
import type { StoreQueries } from "../../child/store-queries.ts";
import type { Asker } from "./asker.ts";
import { runQueries } from "./runs.ts";
import { valueQueries } from "./values.ts";

/** A Node child sends none of these, so its attempts do not pay for setting them up. */
export function storeQueriesFor(asker: Asker): StoreQueries | undefined {
  if (asker.version.manifest.runtime === NODE_RUNTIME) return undefined;
  return { ...runQueries(asker), ...valueQueries(asker) };
}
