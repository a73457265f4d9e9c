import type { DagDefinition } from "../dag/definition.ts";
import { refusal } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import { encodeValue } from "./values.ts";

export function requireApproval(
  { config, tasks }: DagDefinition,
  taskId: string,
): { checkAnswer(answer: unknown): Promise<unknown> } {
  const work = tasks.get(taskId)?.work;
  if (work?.kind === "operator" && "checkAnswer" in work.spec) return work.spec;
  throw refusal(
    "approval/unknown",
    `DAG "${config.id}" has no approval "${taskId}".${work ? "" : didYouMean(taskId, tasks.keys())}`,
    "Name a task that was added with `approval`.",
  );
}

/** Runs an approval's own schema on an answer, and gives the encoded value. */
export async function checkAnswer(
  dag: DagDefinition,
  taskId: string,
  answer: unknown,
): Promise<string> {
  return encodeValue(await requireApproval(dag, taskId).checkAnswer(answer), "The answer");
}
