import { parseArgs } from "node:util";

const FLAGS = {
  all: { type: "boolean" },
  json: { type: "boolean" },
  scale: { type: "string", default: "1" },
  only: { type: "string" },
  command: { type: "string" },
  airflow: { type: "string" },
  temporal: { type: "string" },
  python: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

export const FLAGS_HELP = `  --all             also run the long measurements
  --json            print JSON instead of a table
  --scale FRACTION  shrink the work, to try the benchmark itself
  --only PATTERN    only the faults and neighbours of a chaos run, or the examples, whose names match
  --command FILE    measure another build, given by its bin/millrace.js
  --airflow DIR     measure this installation too, and judge targets as ratios to it
  --temporal DIR    the same for Temporal
  --python FILE     a Python with pandas and polars, and with Airflow for Python DAGs. A chaos run adds its tasks`;

const parse = (args: string[]) => parseArgs({ args, options: FLAGS, allowPositionals: true });

export type Options = Omit<ReturnType<typeof parse>["values"], "scale"> & {
  readonly names: readonly string[];
  readonly scale: number;
};

export function readOptions(args: string[]): Options {
  const { values, positionals } = parse(args);
  const scale = Number(values.scale);
  if (!(scale > 0 && scale <= 1)) throw new Error("--scale must be above 0 and at most 1.");
  return { ...values, scale, names: positionals };
}
