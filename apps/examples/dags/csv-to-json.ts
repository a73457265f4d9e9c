import { bash, defineDag, sh } from "@millrace/core";
import { readCsv } from "@millrace/transforms";

// Nothing is guessed: `zip` is text, so 04300 keeps its zero.
const people = readCsv({
  path: "data/data.csv",
  columns: { name: "text", age: "int", zip: "text", lng: "float", lat: "float" },
});

export default defineDag(
  {
    id: "MyCSVDAG",
    description: "Logs each person's name, and turns the CSV file into JSON",
    schedule: { every: "5m" },
    startDate: "2020-03-18",
    pausedOnCreation: false,
    defaultArgs: { owner: "data-team", retries: 1, retryDelay: "5m" },
  },
  (dag) => {
    const starting = dag.add("starting", bash, { command: sh`echo "Converting people"` });

    const convert = dag.task("convertCSVtoJson", {}, async (_, ctx) => {
      for (const { name } of await people.rows()) ctx.log.info(name);
      return people.writeJson("data/fromAirflow.json");
    });

    dag.chain(starting, convert);
  },
);
