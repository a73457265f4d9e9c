export interface Paging {
  readonly limit: number;
  readonly offset: number;
}

export interface Order<Column> {
  readonly column: Column;
  readonly direction: "asc" | "desc";
}

export interface Page<Item> {
  readonly items: Item[];
  readonly total: number;
}

/** Takes a page from a list that is in memory already. */
export function pageOf<Item>(all: readonly Item[], { limit, offset }: Paging): Page<Item> {
  return { items: all.slice(offset, offset + limit), total: all.length };
}

export const UNPAGED: Paging = { limit: Infinity, offset: 0 };

export async function mapPage<Item, Mapped>(
  { items, total }: Page<Item>,
  map: (item: Item) => Mapped | Promise<Mapped>,
): Promise<Page<Mapped>> {
  return { items: await Promise.all(items.map(async (item) => map(item))), total };
}
