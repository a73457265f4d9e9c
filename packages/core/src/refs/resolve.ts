import { refusal } from "../errors.ts";
import { eachField } from "./each.ts";
import { copyContainers, isContainer } from "./plain-data.ts";
import { type Need, type RefSource, refSourceOf } from "./ref.ts";
import type { Scope } from "./scope.ts";

/** Every handle in a value, at any depth of lists and plain objects. */
function handlesIn(root: unknown): Map<unknown, RefSource> {
  const handles = new Map<unknown, RefSource>();
  const seen = new Set<unknown>();
  const visit = (value: unknown): void => {
    const source = refSourceOf(value);
    if (source) handles.set(value, source);
    else if (eachField.read(value)) {
      throw refusal(
        "dag/nested-each",
        "`each` stands inside another value.",
        "Put it at the top level of the inputs or options: { city: each(cities) }.",
      );
    } else if (isContainer(value) && !seen.has(value)) {
      seen.add(value);
      Object.values(value).forEach(visit);
    }
  };
  visit(root);
  return handles;
}

export function needsOf(value: unknown): Need[] {
  return [...handlesIn(value).values()].flatMap((source) => source.needs);
}

/** A copy of the value, with every handle replaced. */
export async function resolveValue(value: unknown, scope: Scope): Promise<unknown> {
  const resolving = [...handlesIn(value)].map(
    async ([handle, source]) => [handle, await source.resolve(scope)] as const,
  );
  return copyContainers(value, new Map(await Promise.all(resolving)));
}
