import { defineDag, defineTable, variable } from "@millrace/core";
import { http } from "@millrace/provider-http";
import { loadTable } from "@millrace/provider-redshift";
import { z } from "zod";

const Country = z.object({
  name: z.object({ official: z.string() }),
  population: z.int(),
  area: z.number(),
});

const countryInfo = defineTable({
  schema: "analytics",
  name: "country_info",
  columns: { country: "varchar(150)", population: "bigint", area: "varchar(150)" },
});

export default defineDag(
  {
    id: "CountryInfo",
    description: "Refreshes a warehouse table from a countries API",
    schedule: "30 6 * * Sat",
    startDate: "2023-12-13",
    maxActiveRuns: 1,
    defaultArgs: { retries: 1, retryDelay: "3m" },
  },
  (dag) => {
    const records = dag.task(
      "get_country_info",
      { url: variable("country_url") },
      async ({ url }, ctx) => {
        const api = await ctx.hook(http);
        const countries = await api.getJson(url, z.array(Country));
        return countries.map(({ name, population, area }) => ({
          country: name.official,
          population,
          area: String(area),
        }));
      },
    );

    // One transaction: the table has either all the new rows, or all the old ones.
    dag.add("load", loadTable(countryInfo), {
      connId: "redshift_dev_db",
      mode: "replace",
      from: records,
    });

    return { records };
  },
);
