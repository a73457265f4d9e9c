// The schema of each command's result. That of an attempt depends on its work: see `outcomes`.
import * as v from "valibot";
import type { Commands } from "./commands.ts";
import { encodedValue, errorRecord, json, recordOf } from "./fields.ts";
import { dagManifest } from "./manifest-schema.ts";

export type ResultOf<Name extends keyof Commands> = Awaited<ReturnType<Commands[Name]>>;

const stamps = recordOf(v.string());

const inspected = v.object({
  stamps,
  dags: v.array(v.object({ manifest: dagManifest, stack: v.string() })),
});
const notLoaded = v.object({ stamps, error: errorRecord });

export const results: {
  readonly [Name in Exclude<keyof Commands, "attempt">]: v.GenericSchema<unknown, ResultOf<Name>>;
} = {
  params: encodedValue,
  // A union would say only that neither fits, and not which field is wrong.
  inspect: v.lazy((result) => ("error" in Object(result) ? notLoaded : inspected)),
  describeProviders: recordOf(
    v.object({
      operators: v.array(v.string()),
      connectionTypes: v.array(
        v.object({
          name: v.string(),
          aliases: v.array(v.string()),
          schema: v.nullable(recordOf(json)),
          canTest: v.boolean(),
        }),
      ),
      error: v.nullable(v.string()),
    }),
  ),
  testConnection: v.pipe(
    v.null(),
    v.transform(() => {}),
  ),
};
