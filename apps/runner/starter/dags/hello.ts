import { bash, defineDag, sh } from "@millrace/core";
import { readCsv } from "@millrace/transforms";

export default defineDag({ id: "hello", schedule: "@daily", pausedOnCreation: false }, (dag) => {
  const large = dag.task("find_large_cities", {}, (_, ctx) =>
    readCsv({ path: "data/cities.csv", columns: { city: "text", population: "int" } })
      .filter((c) => c.population.gt(1_000_000))
      .writeCsv(ctx.file("large.csv")),
  );
  // Using the handle makes the edge, and its type is checked.
  dag.add("report", bash, { command: sh`echo "{{ ds }}:" ${large.get("rowCount")} large cities` });
});
