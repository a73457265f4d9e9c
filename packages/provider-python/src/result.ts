import { refusal, type Schema, validate } from "@millrace/core";

/**
 * Python has one type of integer, which arrives as a number wherever it fits one. So a whole number
 * that the schema refuses is offered again as a bigint.
 */
export async function checkResult(
  schema: Schema,
  value: unknown,
  subject: string,
): Promise<unknown> {
  const first = await schema["~standard"].validate(value);
  if (!first.issues) return first.value;

  const holder = { value };
  const undo: (() => void)[] = [];
  for (const { path = [] } of first.issues) {
    const keys = ["value", ...path.map((part) => (typeof part === "object" ? part.key : part))];
    const key = keys.pop() as PropertyKey;
    const owner = keys.reduce<Record<PropertyKey, unknown>>((at, next) => Object(at[next]), holder);
    const found = owner[key];
    if (!Number.isSafeInteger(found)) continue;
    owner[key] = BigInt(found as number);
    undo.push(() => (owner[key] = found));
  }
  const second = await validate(schema, holder.value);
  if (second.problems === undefined) return second.value;

  for (const restore of undo) restore();
  const { problems } = await validate(schema, value);
  throw refusal(
    "python/bad-result",
    `The result of ${subject} does not fit its schema: ${problems}.`,
    "Correct the function, or the operator's `result`.",
  );
}
