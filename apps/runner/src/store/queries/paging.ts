import type { SelectQueryBuilder } from "kysely";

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

export async function readPage<Schema, Table extends keyof Schema, Item>(
  query: SelectQueryBuilder<Schema, Table, Item>,
  { limit, offset }: Paging,
): Promise<Page<Item>> {
  const counted = await query
    .clearSelect()
    .clearOrderBy()
    .select((eb) => eb.fn.countAll().as("total"))
    .$castTo<{ total: number }>()
    .execute();
  return {
    items: await query.limit(limit).offset(offset).execute(),
    total: Number(counted[0]?.total),
  };
}

/** For a list that is in memory already. */
export function pageOf<Item>(all: readonly Item[], { limit, offset }: Paging): Page<Item> {
  return { items: all.slice(offset, offset + limit), total: all.length };
}
