// The schemas of all that a child sends. The runner parses with them, and the child takes only their types.
import {
  type AttemptOutcome,
  type AttemptWork,
  formatBytes,
  ID_RULE,
  isId,
  itemFields,
  limits,
  MAX_DURATION_MS,
  type TableSummary,
} from "@millrace/core/engine";
import * as v from "valibot";
import {
  columnText,
  encodedValue,
  errorRecord,
  instant,
  integer,
  json,
  name,
  recordOf,
} from "./fields.ts";
import { datasetRead, datasetWrite, tryLineage } from "./lineage-messages.ts";
import { partBatch } from "./part-messages.ts";

// A variant builds an error for each kind that it tries in vain, so the frequent ones come first.
export const toParent = v.variant("kind", [
  v.object({
    kind: v.literal("done"),
    mustRecycle: v.optional(v.boolean(), false),
    grownBytes: v.optional(integer(0, Number.MAX_SAFE_INTEGER), 0),
    value: v.optional(v.unknown(), null),
    error: v.optional(errorRecord),
  }),
  v.object({ kind: v.literal("query"), id: v.number(), name: v.string(), args: v.unknown() }),
  v.object({ kind: v.literal("ready"), protocol: v.number() }),
  // The DAG's file is imported, and the try's own time starts.
  v.object({ kind: v.literal("began") }),
  // The child is not stuck, so it is worth waiting while it tidies up.
  v.object({ kind: v.literal("stopping") }),
  v.object({ kind: v.literal("rendered"), options: json }),
]);

export type ToParent = v.InferInput<typeof toParent>;
export type ChildMessage = v.InferOutput<typeof toParent>;

const logLevel = v.picklist(["debug", "info", "warn", "error"]);

const RECORDS = {
  // A "part" is the start of a long message, which goes on in the next "part" or "log".
  log: v.strictTuple([v.picklist(["log", "part"]), logLevel, v.string()]),
  mask: v.strictTuple([v.literal("mask"), v.string()]),
  read: v.strictTuple([v.literal("read"), datasetRead]),
  wrote: v.strictTuple([v.literal("wrote"), datasetWrite]),
  end: v.strictTuple([v.literal("end")]),
};

// A union would build an error for each kind that a record is not, several times in every attempt.
export const inband = v.lazy((record) => {
  const kind: unknown = Array.isArray(record) && record[0];
  return kind === "end" || kind === "mask" || kind === "read" || kind === "wrote"
    ? RECORDS[kind]
    : RECORDS.log;
});

export type Inband = v.InferOutput<typeof inband>;
export type UseRecord = Extract<Inband, ["read" | "wrote", unknown]>;

const otherRun = { dagId: name, taskId: v.optional(name) };

const stateKey = v.custom<string>(isId, `Use ${ID_RULE}`);
const stateValue = v.pipe(
  v.string(),
  v.maxBytes(limits.stateBytes, `It takes more than ${formatBytes(limits.stateBytes)}`),
  encodedValue,
);

export const queryArguments = {
  result: v.object({ taskId: name, mapIndex: v.optional(integer(-1, limits.mapWidth)) }),
  items: v.object({ taskId: name, field: v.picklist(itemFields) }),
  variable: v.object({ name }),
  connection: v.object({ connId: name }),
  sqlFile: v.object({ path: name }),
  fixParams: v.object({ params: encodedValue }),
  getState: v.object({ key: stateKey }),
  setState: v.object({ key: stateKey, value: v.nullable(stateValue) }),
  previousSuccess: v.object({ fresh: v.optional(v.boolean()) }),
  lastWait: v.object({}),
  triggerDag: v.object({
    dagId: name,
    runId: name,
    params: v.optional(recordOf(json)),
    date: v.nullish(v.union([instant, name])),
  }),
  dagProgress: v.object({
    ...otherRun,
    during: v.union([v.object({ start: instant, end: instant }), name], "Expected a valid date"),
  }),
  assetUpdates: v.object({}),
  reportParts: partBatch,
  earlierParts: v.object({}),
  datasetsOf: v.object({ taskIds: v.pipe(v.array(name), v.maxLength(limits.assumedSources)) }),
  dagState: v.union(
    [v.object({ ...otherRun, runId: name }), v.object({ ...otherRun, date: instant })],
    "Expected a dagId, and a runId or a valid date",
  ),
};

export type QueryName = keyof typeof queryArguments;
export type QueryArguments<Name extends QueryName> = v.InferOutput<(typeof queryArguments)[Name]>;

const table = v.object({
  path: v.string(),
  format: v.string(),
  columns: recordOf(json),
  rowCount: v.pipe(v.number(), v.finite()),
  preview: v.nullable(v.array(v.array(v.nullable(v.string())))),
}) as v.GenericSchema<unknown, TableSummary>;

const lineage = v.optional(tryLineage);
const skipped = v.object({ kind: v.literal("skipped"), reason: v.string(), lineage });
const delayMs = v.pipe(
  v.number(),
  v.minValue(0),
  v.maxValue(MAX_DURATION_MS),
  v.transform(Math.ceil),
);
const failed = v.object({
  kind: v.literal("failed"),
  error: errorRecord,
  retryDelayMs: v.optional(delayMs),
  lineage,
});
const assetUpdates = v.pipe(
  v.array(v.object({ uri: name, extra: json as v.GenericSchema, partitionKey: v.optional(name) })),
  v.maxLength(1000),
  v.check(
    (updates) => JSON.stringify(updates).length <= limits.confBytes,
    "They take more than 1 MiB",
  ),
);
const success = v.object({
  kind: v.literal("success"),
  result: encodedValue,
  chosen: v.optional(v.array(v.string())),
  tables: v.optional(v.array(table)),
  assetUpdates: v.optional(assetUpdates),
  lineage,
});
const reschedule = v.object({ kind: v.literal("reschedule"), delayMs, lineage });
const longText = v.pipe(columnText, v.maxLength(limits.docLength));
const wait = v.object({
  kind: v.literal("wait"),
  timeoutMs: v.nullable(delayMs),
  data: v.optional(encodedValue),
  hasTrigger: v.optional(v.boolean()),
  lineage,
  question: v.optional(
    v.object({
      text: longText,
      details: v.nullable(longText),
      jsonSchema: v.nullable(recordOf(json)),
      approvers: v.array(name),
      canReject: v.boolean(),
      choice: v.optional(
        v.object({
          options: v.array(longText),
          defaults: v.nullable(v.array(longText)),
          multiple: v.boolean(),
          field: v.nullable(name),
        }),
      ),
    }),
  ),
});
const expanded = v.object({
  kind: v.literal("expanded"),
  items: v.pipe(
    v.array(v.string()),
    v.maxLength(limits.mapWidth),
    v.check(
      (items) =>
        items.reduce((bytes, item) => bytes + Buffer.byteLength(item), 0) <= limits.mapItemsBytes,
      `They take more than ${formatBytes(limits.mapItemsBytes)}`,
    ),
    v.array(encodedValue),
  ),
});

const plain = v.variant("kind", [success, skipped, failed]);

/** These outcomes fit each kind of work. A poke is one attempt within a sensor's try. */
export const outcomes: Record<
  AttemptWork["kind"] | "poke",
  v.GenericSchema<unknown, AttemptOutcome>
> = {
  try: v.variant("kind", [success, skipped, failed, wait]),
  render: plain,
  callback: plain,
  poke: v.variant("kind", [success, skipped, failed, reschedule, wait]),
  expand: v.variant("kind", [expanded, skipped, failed]),
};
