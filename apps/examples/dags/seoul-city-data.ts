import { defineDag, variable } from "@millrace/core";
import { http } from "@millrace/provider-http";
import { partitionedKey, s3 } from "@millrace/provider-s3";
import { fromRows } from "@millrace/transforms";
import { z } from "zod";

const Area = z.object({
  area_name: z.string(),
  congestion: z.string(),
  population_min: z.int(),
  population_max: z.int(),
  male_rate: z.number().nullable(),
});

// Declared, so that every hour's file has the same types, whatever its values.
const columns = {
  area_name: "text",
  congestion: "text",
  population_min: "int",
  population_max: "int",
  male_rate: "float?",
} as const;

export default defineDag(
  {
    id: "seoul_city_data",
    description: "Stores each hour's population figures in S3, as Parquet",
    schedule: "@hourly",
    startDate: "2023-08-10",
    params: z.object({ current_data_file_name: z.string().default("0000") }),
  },
  (dag) => {
    const areas = dag.task(
      "extract_population_data",
      { url: variable("seoul_url") },
      async ({ url }, ctx) => {
        const api = await ctx.hook(http);
        return api.getJson(url, z.array(Area));
      },
    );

    // A list of row sets, with the current rows first.
    const rowSets = dag.task(
      "transform_population_data",
      { areas },
      ({ areas }) => [areas] as const,
    );

    dag.task(
      "load_current_seoul_data_to_s3",
      {
        rows: rowSets.get(0),
        name: dag.params.get("current_data_file_name"),
        bucket: variable("seoul_bucket"),
      },
      async ({ rows, name, bucket }, ctx) => {
        // The key depends on the run's interval, so a retry or a backfill replaces the same object.
        const key = partitionedKey(ctx, {
          prefix: "seoul-city-data",
          name: (start) => `${name}_${start}.parquet`,
        });
        ctx.log.info(`Writing ${key}`);
        const file = await fromRows(rows, columns).writeParquet(ctx.file("current.parquet"));
        const store = await ctx.hook(s3, "aws_default");
        return store.upload({ bucket, key, file });
      },
    );
  },
);
