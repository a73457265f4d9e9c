import type { TaskContext } from "../context/context.ts";
import { checkApprovalOptions, checkSchema } from "../dag/check-settings.ts";
import { describeDoc } from "../dag/doc.ts";
import { defineWaiter, type Operator, type Woken } from "../dag/operator.ts";
import { findUnknownKey } from "../dag/params.ts";
import { refusal } from "../errors.ts";
import { isRecord } from "../json.ts";
import { jsonSchemaOf, type Schema, validate } from "../schema.ts";
import { type Duration, formatDuration, parseDuration } from "../time/duration.ts";

export interface ApprovalOptions<Input = never> {
  question: string;
  /** Markdown that is shown under the question. */
  details?: string;
  /** The names of the users who may answer. Default: every operator and admin. */
  approvers?: readonly string[];
  /** Counted from when the question is asked. Default "7d". */
  giveUpAfter?: Duration;
  /** With `{ answer }` the task goes on as if that had been given. Default "fail". */
  onGiveUp?: "fail" | "skip" | { answer: Input };
  /** Default "fail". */
  onReject?: "fail" | "skip";
}

export interface Approved<Answer> {
  readonly answer: Answer;
  /** The user who answered, or null if the answer is that of `onGiveUp`. */
  readonly by: string | null;
  readonly at: Date;
  readonly comment: string | null;
}

type NoAnswer = Record<string, never>;

const NO_FIELDS = { type: "object", properties: {} };

/**
 * Waits for a person to approve or reject, and holds no slot meanwhile. With a schema, an approval
 * comes with an answer of that type.
 *
 * @example dag.add("review", approval(z.object({ limit: z.number() })), { question: "Send it?" })
 */
export function approval<Answer = NoAnswer, Input = NoAnswer>(
  schema?: Schema<Answer> & { readonly "~standard": { readonly types?: { input: Input } } },
): Operator<ApprovalOptions<Input>, Approved<Answer>> {
  if (schema !== undefined) checkSchema(schema, "The schema of an approval");
  return defineWaiter({
    name: "approval",
    checkOptions: checkApprovalOptions,
    checkAnswer: (answer) => checkAnswer(schema, answer),
    async resume(options: ApprovalOptions<unknown>, ctx, { wake, isOver, waitingSince }) {
      const { question, approvers = [], onGiveUp = "fail" } = options;
      if (wake) return { value: answered(wake, options, ctx) };

      const giveUpAfterMs = parseDuration(options.giveUpAfter ?? "7d", "giveUpAfter");
      // This is checked before anyone is asked, so that a mistake does not show only days later.
      const answer = typeof onGiveUp === "object" && (await checkAnswer(schema, onGiveUp.answer));
      if (!isOver) {
        const jsonSchema = schema ? jsonSchemaOf(schema) : NO_FIELDS;
        const details = describeDoc(options.details);
        return {
          kind: "wait",
          timeoutMs: Math.max(0, waitingSince + giveUpAfterMs - ctx.now().getTime()),
          question: { text: question, details, jsonSchema, approvers, canReject: true },
        };
      }

      const message = `Nobody answered within ${formatDuration(giveUpAfterMs)}.`;
      if (onGiveUp === "skip") return ctx.skip(message);
      if (onGiveUp === "fail")
        throw refusal("approval/gave-up", message, "Clear the task to ask again.");
      ctx.log.warn(`${message} The answer of onGiveUp counts.`);
      return { value: { answer, by: null, at: ctx.now(), comment: null } };
    },
  });
}

function answered(
  { value, by, at, isRejected, comment }: Woken,
  { onReject = "fail" }: ApprovalOptions<unknown>,
  ctx: TaskContext,
): Approved<unknown> {
  const message = `${isRejected ? "Rejected" : "Approved"} by ${by}${comment ? `: ${comment}` : "."}`;
  if (isRejected && onReject === "skip") return ctx.skip(message);
  if (isRejected) throw refusal("approval/rejected", message, "Clear the task to ask again.");
  ctx.log.info(message);
  return { answer: value, by, at: new Date(at), comment };
}

async function checkAnswer(schema: Schema | undefined, answer: unknown): Promise<unknown> {
  const invalid = (problems: string): Error =>
    refusal(
      "approval/invalid-answer",
      `The answer does not suit the question: ${problems}`,
      schema ? "Give one that the approval's schema accepts." : "Approve or reject it with none.",
    );
  if (!schema) {
    if (isRecord(answer) && Object.keys(answer).length === 0) return answer;
    throw invalid("it takes no answer.");
  }
  const checked = await validate(schema, answer);
  if (checked.problems !== undefined) throw invalid(`${checked.problems}.`);
  const unknown = await findUnknownKey(schema, answer, checked.value);
  if (unknown) throw invalid(`there is no field "${unknown.path}".${unknown.hint}`);
  return checked.value;
}
