import type { Measurement } from "./measurement.ts";
import { dagsTest } from "./measurements/dags-test.ts";

/** In the order in which they run. */
export const MEASUREMENTS: readonly Measurement[] = [dagsTest];
