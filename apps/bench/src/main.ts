import { availableParallelism, loadavg } from "node:os";
import { type Measurement, PEERS } from "./measurement.ts";
import { MEASUREMENTS } from "./measurements.ts";
import { FLAGS_HELP, type Options, readOptions } from "./options.ts";
import { perform } from "./perform.ts";
import { withRatios } from "./ratios.ts";
import { asTable, type Outcome, withVerdicts } from "./report.ts";

const HEADINGS = {
  quick: "Run by default",
  long: "Run with --all or by name",
  named: "Run by name",
};

const USAGE = [
  `Usage: npm run bench -- [NAME...] [options]\n\n${FLAGS_HELP}`,
  ...Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const lines = MEASUREMENTS.filter((one) => one.kind === kind).map(
      ({ name, summary }) => `  ${name.padEnd(16)}  ${summary}`,
    );
    return lines.length > 0 ? [`${heading}:\n${lines.join("\n")}`] : [];
  }),
].join("\n\n");

function choose(options: Options): Measurement[] {
  const { names, all } = options;
  const peers: string[] = PEERS.filter((peer) => options[peer]);
  const unknown = names.find((name) => !MEASUREMENTS.some((one) => one.name === name));
  if (unknown !== undefined) throw new Error(`There is no measurement "${unknown}".`);
  return MEASUREMENTS.filter(
    ({ name, kind }) =>
      [...names, ...peers].includes(name) ||
      (all ? kind !== "named" : names.length === 0 && kind === "quick"),
  );
}

function readCommandLine(): { options: Options; chosen: Measurement[] } {
  try {
    const options = readOptions(process.argv.slice(2));
    return { options, chosen: choose(options) };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const { options, chosen } = readCommandLine();
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

const setting = {
  node: process.version,
  cores: availableParallelism(),
  loadBefore: loadavg()[0],
  scale: options.scale,
};
const measured: Outcome[] = [];
for (const measurement of chosen) measured.push(await perform(measurement, options));
const outcomes = withRatios(measured);

console.log(
  options.json
    ? JSON.stringify({ ...setting, measurements: withVerdicts(outcomes) }, null, 2)
    : `\nNode ${setting.node}, ${setting.cores} cores, load ${setting.loadBefore} before, scale ${setting.scale}\n\n${asTable(outcomes)}`,
);
if (!options.all && options.names.length === 0)
  console.error("\nThe long measurements run with --all. --help lists them.");
// A missed target depends on the machine. Work that was not done does not.
process.exitCode = outcomes.some(({ failed }) => failed) ? 1 : 0;
