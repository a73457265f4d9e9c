import { Skipped, type Context, type Figure, type Measurement } from "../measurement.ts";
import { differences } from "./compare.ts";
import { type Answer, runAll } from "./drive.ts";
import { findInstallation, type Installation, outsideLibrary } from "./installation.ts";
import { startMillrace } from "./millrace.ts";
import { answersOfAirflow } from "./real-airflow.ts";

type Verdicts = Record<"agreeing" | "refused" | "differing", string[]>;

/** Another example gives its asset a second name. Airflow then fails the tasks that use either one. */
const APART = "core/example_inlet_event_extra.py";

export const airflowExamples: Measurement = {
  name: "airflow-examples",
  summary: "Airflow's own example DAGs under Airflow and under Millrace, by states and XComs",
  kind: "named",
  async run(context) {
    const interpreters = (context.options.python || process.env.MILLRACE_TEST_AIRFLOW)?.split(":");
    if (!interpreters) throw new Skipped("give --python FILE, a Python that has Airflow.");
    const results = [];
    for (const python of interpreters) results.push(await compareUnder(context, python));
    const differing = results.flatMap((result) => result.differing);
    if (differing.length > 0) throw new Error(`These differ: ${differing.join(", ")}.`);
    return results.flatMap(({ figures }) => figures);
  },
};

async function compareUnder(
  context: Context,
  python: string,
): Promise<{ figures: Figure[]; differing: string[] }> {
  const installation = await findInstallation(context, python);
  const { version, examples } = installation;
  const say = (text: string): void => context.say(`${version} ${text}`);
  const chosen = [...examples].filter(([file]) =>
    new RegExp(context.options.only ?? "").test(file),
  );
  const files = chosen.flatMap(([file, path]) => {
    const library = outsideLibrary(path);
    if (library) say(`left out: ${file}, which uses ${library}`);
    return library ? [] : file;
  });
  const verdicts: Verdicts = { agreeing: [], refused: [], differing: [] };
  for (const isApart of [false, true]) {
    const together = files.filter((file) => (file === APART) === isApart);
    if (together.length > 0)
      await compareFiles({ ...context, say }, installation, together, verdicts);
  }
  const [agreeing, refused, differing] = [
    verdicts.agreeing.length,
    verdicts.refused.length,
    verdicts.differing.length,
  ];
  const total = agreeing + refused + differing;
  if (total === 0) throw new Error("--only matches no example.");
  say(`${agreeing} of ${total} agree, ${refused} are refused and ${differing} differ`);
  const figures = [
    { label: `${version}: DAGs that agree`, value: agreeing, unit: "DAGs" },
    { label: `${version}: refused by name`, value: refused, unit: "DAGs" },
    {
      label: `${version}: rate`,
      value: (100 * agreeing) / total,
      unit: "%",
      target: { atLeast: 90 },
    },
  ];
  return { figures, differing: verdicts.differing.map((dagId) => `${dagId} (${version})`) };
}

/** Runs these files in one project of each engine, and adds each DAG to one of the lists. */
async function compareFiles(
  context: Context,
  installation: Installation,
  files: readonly string[],
  verdicts: Verdicts,
): Promise<void> {
  const { say } = context;
  const recorded = await answersOfAirflow(context, installation, files);
  const expected = [...recorded].flatMap(([file, { home, dags }]) => {
    if (Object.keys(dags).length === 0) say(`left out: ${file}, in which Airflow finds no DAG`);
    return Object.entries(dags).map(([dagId, answer]) => ({
      file,
      dagId,
      answer: { ...answer, home },
    }));
  });

  const { engine, home, dagIds, errors } = await startMillrace(context, installation, files);
  const answers = new Map<string, Answer>();
  const toRun = expected.map(({ dagId }) => dagId).filter((dagId) => dagIds.has(dagId));
  await runAll(context, engine, toRun, { everyMs: 300, limitMs: 600_000 }, (dagId, answer) =>
    answers.set(dagId, answer),
  );

  for (const { file, dagId, answer } of expected) {
    const ours = answers.get(dagId);
    const refusal = errors.find((error) => error.includes(file) && error.includes(`"${dagId}"`));
    if (!ours && refusal) {
      verdicts.refused.push(dagId);
      say(`refused: ${refusal.replaceAll("\n", " ")}`);
      continue;
    }
    const why = errors.filter((error) => error.includes(file)).join(" ");
    const found = ours ? differences(answer, { ...ours, home }) : [`it is not loaded. ${why}`];
    for (const difference of found) say(`differs: ${dagId}: ${difference}`);
    verdicts[found.length > 0 ? "differing" : "agreeing"].push(dagId);
  }
}
