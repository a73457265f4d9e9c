/** Puts each item into the group of each of its keys. */
export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keysOf: (item: Item) => readonly Key[],
): Map<Key | undefined, Item[]> {
  const groups = new Map<Key | undefined, Item[]>();
  for (const item of items)
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(item);
    }
  return groups;
}
