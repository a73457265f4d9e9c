import { defineDag } from "@millrace/core";
import { flattenJson } from "@millrace/transforms";

// A missing key gets the default. An explicit null stays null, which the `?` allows.
const prices = flattenJson({
  path: "data/stock-prices.json",
  key: "timestamps",
  columns: {
    open: { at: "price.open", type: "float?", default: 0 },
    close: { at: "price.close", type: "float?", default: 0 },
    volume: { type: "bigint?", default: 0n },
  },
});

export default defineDag(
  {
    id: "stock_prices",
    description: "Flattens nested stock prices into a table",
    schedule: "@hourly",
    pausedOnCreation: false,
  },
  (dag) => dag.task("flatten", {}, () => prices.writeCsv("data/stock-prices.csv")),
);
