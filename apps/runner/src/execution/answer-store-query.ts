import { refusal } from "@millrace/core";
import { parseWith } from "../child/fields.ts";
import {
  type StoreQueries,
  storeQueryArguments,
  type StoreQueryName,
} from "../child/store-queries.ts";

/** Parses one of the queries that only other runtimes send, and answers it. */
export async function answerStoreQuery(
  queries: object | undefined,
  name: string,
  given: unknown,
): Promise<unknown> {
  const refuse = (problem: string): Error =>
    refusal(
      "task/invalid-query",
      `The request for "${name}" cannot be answered. ${problem}.`,
      "Make it from a task, and within the limits.",
    );
  const answer = (queries as Partial<StoreQueries> | undefined)?.[name as StoreQueryName];
  if (!answer) throw refuse("A file's top level may only read variables and connections");
  const args = parseWith(storeQueryArguments[name as StoreQueryName], given, refuse);
  return (await answer(args as never)) ?? null;
}
