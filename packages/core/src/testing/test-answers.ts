import { checkAnswer, requireApproval } from "../attempt/answer.ts";
import type { DagDefinition } from "../dag/definition.ts";
import type { LastWait, Wake } from "../plan/wait.ts";
import type { Instance } from "./memory-run.ts";

export interface TestAnswers {
  /** Approves these tasks, each with its answer, or `{}` for none. Other approvals time out. */
  answers?: Readonly<Record<string, unknown>>;
  /** Rejects these approvals. */
  reject?: readonly string[];
}

/** Checks a test's answers before any task runs, and returns what tells a task how its wait ended. */
export async function answerInMemory(
  dag: DagDefinition,
  { answers = {}, reject = [] }: TestAnswers,
  now: () => number,
): Promise<(instance: Instance) => LastWait | undefined> {
  const given = new Map<string, Pick<Wake, "value" | "isRejected">>();
  for (const [taskId, answer] of Object.entries(answers))
    given.set(taskId, { value: await checkAnswer(dag, taskId, answer), isRejected: false });
  for (const taskId of reject) {
    requireApproval(dag, taskId);
    given.set(taskId, { value: null, isRejected: true });
  }
  return ({ task, tries: tryNumber, state }) => {
    const answer = given.get(task.id);
    const wake = answer ? { ...answer, by: "test", at: now(), comment: null } : null;
    // With no answer, a waiting task is attempted again only when its time is over.
    return wake || state === "up_for_reschedule"
      ? { tryNumber, data: null, isOver: !wake, wake }
      : undefined;
  };
}
