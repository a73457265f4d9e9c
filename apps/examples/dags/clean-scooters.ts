import { bash, defineDag, sh } from "@millrace/core";
import { readCsv, readTable } from "@millrace/transforms";

export default defineDag(
  {
    id: "Cleaning_Data",
    description: "Cleans scooter trips, and keeps those from 23 May until 3 June",
    schedule: { every: "5m" },
    startDate: "2021-09-15",
    pausedOnCreation: false,
    defaultArgs: { owner: "data-team", retries: 1, retryDelay: "5m" },
  },
  (dag) => {
    const starting = dag.add("starting", bash, { command: sh`echo "Cleaning trips for {{ ds }}"` });

    // Columns that are not declared pass through untouched.
    const cleaned = dag.task("cleaning_df", {}, () =>
      readCsv({ path: "data/scooter.csv", columns: { region_id: "int", started_at: "text" } })
        .drop("region_id")
        .lowerCaseColumns()
        .parseDate("started_at", "%m/%d/%Y %H:%M")
        .writeCsv("data/cleanscooter.csv"),
    );

    // Taking `cleaned` as an input makes the edge, and `started_at` is still a timestamp.
    const filtered = dag.task("Filtering_df", { cleaned }, ({ cleaned }) =>
      readTable(cleaned)
        .filter((c) => c.started_at.gte(new Date("2019-05-23")))
        .filter((c) => c.started_at.lt(new Date("2019-06-03")))
        .writeCsv("data/may23-june3.csv"),
    );

    const copy = dag.add("copy_df", bash, {
      command: sh`mkdir -p data/outbox && cp "$MILLRACE_HOME/data/may23-june3.csv" data/outbox/`,
    });

    dag.chain(starting, cleaned);
    dag.chain(filtered, copy);
  },
);
