// What a runtime other than Node says of a file. docs/runtimes.md describes each field.
import * as v from "valibot";
import { errorRecord, integer, json, name } from "./fields.ts";

const place = { file: v.optional(name), line: v.optional(integer(1, 2 ** 31)) };
const paths = v.optional(v.array(name), []);

export const description = v.object({
  // Each manifest is checked by itself, so that one which is wrong stops no other DAG.
  dags: v.optional(v.array(v.object({ ...place, manifest: json })), []),
  refusals: v.optional(v.array(v.object({ ...place, error: errorRecord })), []),
  ...place,
  error: v.optional(errorRecord),
  sources: paths,
  reads: paths,
  packages: v.optional(v.record(name, name)),
  watches: paths,
  settings: v.optional(v.array(name)),
  isPolled: v.optional(v.boolean(), false),
  findings: v.optional(
    v.array(v.object({ ...place, message: name, remedy: v.optional(v.nullable(name), null) })),
    [],
  ),
});

export type Description = v.InferOutput<typeof description>;
