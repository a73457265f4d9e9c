import type { SelectQueryBuilder } from "kysely";
import type { Page, Paging } from "../../paging.ts";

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
    items: await query.limit(Math.min(limit, Number.MAX_SAFE_INTEGER)).offset(offset).execute(),
    total: Number(counted[0]?.total),
  };
}
