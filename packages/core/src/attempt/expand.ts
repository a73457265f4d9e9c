import type { TaskDefinition } from "../dag/definition.ts";
import { refusal } from "../errors.ts";
import { formatBytes, limits } from "../limits.ts";
import { resolveValue } from "../refs/resolve.ts";
import type { Scope } from "../refs/scope.ts";
import { encodeValue } from "./values.ts";

/**
 * Returns the encoded inputs of each instance of a mapped task. Each gets only its own items, so a
 * wide map never reads the whole list once per instance. The last list varies fastest.
 */
export async function expandItems(task: TaskDefinition, scope: Scope): Promise<string[]> {
  const lists: [string, unknown[]][] = [];
  for (const [name, source] of Object.entries(task.lists)) {
    const list = await resolveValue(source, scope);
    if (!Array.isArray(list)) {
      throw refusal(
        "map/not-a-list",
        `Task "${task.id}" maps over "${name}", which is ${list === null ? "null" : `of type ${typeof list}`} and not a list.`,
        "Give `each` a list, for instance with `.pipe((value) => [...value])`.",
      );
    }
    lists.push([name, [...list]]);
  }

  const width = lists.reduce((product, [, list]) => product * list.length, 1);
  if (width === 0) return [];
  if (width > limits.mapWidth) {
    throw refusal(
      "map/too-wide",
      `Task "${task.id}" would have ${width} instances, over the map width limit of ${limits.mapWidth}.`,
      "Map over batches of items instead.",
    );
  }

  const combinations = lists.reduce<Record<string, unknown>[]>(
    (partial, [name, list]) =>
      partial.flatMap((row) => list.map((item) => ({ ...row, [name]: item }))),
    [{}],
  );
  let bytes = 0;
  return combinations.map((inputs, index) => {
    const encoded = encodeValue(inputs, `Item ${index} of task "${task.id}"`);
    bytes += Buffer.byteLength(encoded);
    if (bytes <= limits.mapItemsBytes) return encoded;
    throw refusal(
      "map/too-large",
      `The items of task "${task.id}" take more than the limit of ${formatBytes(limits.mapItemsBytes)}.`,
      "Map over keys or file paths, and read the data inside the task.",
    );
  });
}
