import { brand } from "../brand.ts";
import { refusal } from "../errors.ts";
import { secretsInUrls } from "../secrets/sources.ts";

export interface Asset {
  readonly [brand]: "asset";
  readonly uri: string;
}

const MAX_URI_LENGTH = 1000;

/**
 * Names some data that tasks update and DAGs can be scheduled on. Two assets with the same URI are
 * the same asset.
 *
 * @example asset("postgres://warehouse/daily_sales")
 */
export function asset(uri: `${string}://${string}`): Asset {
  // The URI is shown to everyone who can see the DAG, so a password in it would leak.
  const holdsPassword = secretsInUrls(String(uri)).length > 0;
  if (!/^[\w+.-]+:\/\/./.test(uri) || uri.length > MAX_URI_LENGTH || holdsPassword) {
    throw refusal(
      "dag/invalid-asset",
      `An asset is named by a URI of at most ${MAX_URI_LENGTH} characters, with no password in it.`,
      'Write it like asset("s3://lake/sales").',
    );
  }
  return { uri } as Asset;
}

/** What `anyOf` and `allOf` return. */
export interface Assets {
  readonly [brand]: "assets";
}

/**
 * A schedule, or a part of one, that an update of any one of these meets.
 *
 * @example defineDag({ id: "report", schedule: [rates, anyOf(shopOrders, appOrders)] }, build)
 */
export function anyOf(...choices: readonly (Asset | Assets)[]): Assets {
  return { any: choices } as unknown as Assets;
}

/**
 * A part of an `anyOf` that needs all of these, as a list does.
 *
 * @example anyOf(corrections, allOf(orders, refunds))
 */
export function allOf(...parts: readonly (Asset | Assets)[]): Assets {
  return { all: parts } as unknown as Assets;
}
