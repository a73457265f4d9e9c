// What a child sends while it runs triggers: code that watches for the events that tries wait for.
import * as v from "valibot";
import { encodedValue, integer, name } from "./fields.ts";

const MAX_SECRET_LENGTH = 64 * 1024;
const id = integer(0, Number.MAX_SAFE_INTEGER);

export const triggerQuery = v.variant("name", [
  v.object({ name: v.literal("nextTriggers") }),
  // A record on another stream could arrive after the line that holds the secret.
  v.object({
    name: v.literal("mask"),
    args: v.object({ secret: v.pipe(v.string(), v.maxLength(MAX_SECRET_LENGTH)) }),
  }),
  v.object({ name: v.literal("fire"), args: v.object({ id, value: encodedValue }) }),
  v.object({
    name: v.literal("triggerLog"),
    args: v.object({ id, level: v.picklist(["debug", "info", "warn", "error"]), text: v.string() }),
  }),
  v.object({ name: v.literal("askAs"), args: v.object({ id, name, args: v.unknown() }) }),
]);
