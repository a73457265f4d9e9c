import { defineDag, stateKey, variable } from "@millrace/core";
import { http } from "@millrace/provider-http";
import { fromRows } from "@millrace/transforms";
import { z } from "zod";

const Page = z.object({
  orders: z.array(z.object({ id: z.int(), customer: z.string(), total: z.number() })),
  hasMore: z.boolean(),
});

const lastId = stateKey("last_id", z.int());

export default defineDag(
  {
    id: "shop_orders",
    description: "Loads the orders that are new since the last successful run",
    doc: `
      # Shop orders

      Each run asks the API for the orders after \`last_id\`, and writes them to one file in
      \`data/orders/\`. The cursor moves only when the whole run has succeeded.

      To load everything again, empty that folder and run \`millrace state reset shop_orders\`.
    `,
    schedule: "@hourly",
    defaultArgs: { retries: 2, retryDelay: "1m" },
  },
  (dag) => {
    const after = lastId.or(0);

    const orders = dag.task(
      "fetch",
      { url: variable("orders_url"), after },
      async ({ url, after }, ctx) => {
        const api = await ctx.hook(http);
        const pages = api.paginate(url, Page, {
          query: { after },
          next: ({ orders, hasMore }) => (hasMore ? { after: orders.at(-1)?.id } : null),
        });
        const rows = [];
        for await (const page of pages) rows.push(...page.orders);

        // The cursor comes from the rows, and not from the clock, so no order falls between two runs.
        const last = rows.at(-1);
        if (!last) return ctx.skip(`There is no order after ${after}.`);
        await ctx.state.set(lastId, last.id);
        return rows;
      },
    );

    const file = dag.task(
      "load",
      { orders, after, folder: variable("orders_dir").or("data/orders") },
      ({ orders, after, folder }) => fromRows(orders).writeCsv(`${folder}/after-${after}.csv`),
      { doc: "The file is named for the cursor, so a run that repeats a window replaces it." },
    );

    return { orders, file };
  },
);
