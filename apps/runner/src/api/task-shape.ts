import type { TaskManifest } from "@millrace/core/engine";
import { z } from "zod";
import { maybeText } from "./fields.ts";

/** A task as its DAG declares it. */
export const taskShape = z.object({
  task_id: z.string(),
  operator: z.string(),
  group: maybeText,
  is_mapped: z.boolean(),
});

export function showTask({
  id,
  operator,
  group,
  mapped,
}: TaskManifest): z.output<typeof taskShape> {
  return { task_id: id, operator, group, is_mapped: mapped };
}
