import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { setSearch, useSearchValues, wholeNumber } from "./address.ts";
import { IconButton } from "./controls.tsx";
import { Loaded } from "./feedback.tsx";
import { formatCount } from "./format.ts";
import { Table } from "./layout.tsx";

interface Paging {
  readonly limit: number;
  readonly offset: number;
}

export function usePaging(limit = 50, name = "offset"): Paging {
  return { limit, offset: wholeNumber(useSearchValues()[name]) ?? 0 };
}

export function Pager({
  limit,
  offset,
  total,
  name = "offset",
}: Paging & { total: number; name?: string }): ReactNode {
  if (total <= limit && offset === 0) return null;
  const go = (to: number) => (): void => setSearch({ [name]: to > 0 ? to : undefined });
  return (
    <div className="pager">
      {formatCount(Math.min(offset + 1, total))}–{formatCount(Math.min(offset + limit, total))} of{" "}
      {formatCount(total)}
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={offset === 0}
        onClick={go(offset - limit)}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={offset + limit >= total}
        onClick={go(offset + limit)}
      />
    </div>
  );
}

export function PagedTable<List extends { total_entries: number }, Row>({
  query,
  paging,
  rowsOf,
  ...table
}: {
  query: UseQueryResult<List>;
  paging: Paging;
  rowsOf: (list: List) => readonly Row[];
} & Omit<ComponentProps<typeof Table<Row>>, "rows">): ReactNode {
  return (
    <Loaded query={query}>
      {(list) => (
        <>
          <Table rows={rowsOf(list)} {...table} />
          <Pager {...paging} total={list.total_entries} />
        </>
      )}
    </Loaded>
  );
}
