export type { Client } from "./client.ts";
export { service as acmeName } from "./hook.ts";
export { saveRecord, waitForRecord } from "./operators.ts";
