import { z } from "zod";
import { approvalStatuses } from "../views/approvals.ts";
import { maybeText, maybeTime, time } from "./fields.ts";

export const approvalShape = z.object({
  approval_id: z.number(),
  dag_id: z.string(),
  dag_run_id: z.string(),
  task_id: z.string(),
  map_index: z.number(),
  status: z.enum(approvalStatuses),
  question: z.string(),
  details: maybeText.describe("Markdown"),
  answer_schema: z.unknown().describe("JSON Schema, or null"),
  approvers: z.array(z.string()),
  can_reject: z.boolean(),
  asked_at: time,
  expires_at: maybeTime,
  answered_at: maybeTime,
  username: maybeText.describe("Who answered"),
  value: z.unknown().describe("The answer"),
  comment: maybeText,
});
