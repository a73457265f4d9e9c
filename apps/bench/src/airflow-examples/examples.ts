import { Skipped, type Context, type Figure, type Measurement } from "../measurement.ts";
import { differences } from "./compare.ts";
import { type Answer, runAll } from "./drive.ts";
import { findInstallation, outsideLibrary } from "./installation.ts";
import { startMillrace } from "./millrace.ts";
import { answersOfAirflow } from "./real-airflow.ts";

export const airflowExamples: Measurement = {
  name: "airflow-examples",
  summary: "Airflow's own example DAGs under Airflow and under Millrace, by states and XComs",
  kind: "named",
  async run(context) {
    const interpreters = (context.options.python ?? process.env.MILLRACE_TEST_AIRFLOW)?.split(":");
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
  const recorded = await answersOfAirflow(context, installation, files);
  const expected = [...recorded].flatMap(([file, { home, dags }]) => {
    if (Object.keys(dags).length === 0) say(`left out: ${file}, in which Airflow finds no DAG`);
    return Object.entries(dags).map(([dagId, answer]) => ({
      file,
      dagId,
      answer: { ...answer, home },
    }));
  });
  if (expected.length === 0) throw new Error("--only matches no example.");

  const { engine, home, dagIds, errors } = await startMillrace(context, installation, files);
  const answers = new Map<string, Answer>();
  const toRun = expected.map(({ dagId }) => dagId).filter((dagId) => dagIds.has(dagId));
  await runAll(context, engine, toRun, { everyMs: 300, limitMs: 600_000 }, (dagId, answer) =>
    answers.set(dagId, answer),
  );

  const differing: string[] = [];
  let [agreeing, refused] = [0, 0];
  for (const { file, dagId, answer } of expected) {
    const ours = answers.get(dagId);
    const refusal = errors.find((error) => error.includes(file) && error.includes(`"${dagId}"`));
    if (!ours && refusal) {
      refused++;
      say(`refused: ${refusal.replaceAll("\n", " ")}`);
      continue;
    }
    const why = errors.filter((error) => error.includes(file)).join(" ");
    const found = ours ? differences(answer, { ...ours, home }) : [`it is not loaded. ${why}`];
    for (const difference of found) say(`differs: ${dagId}: ${difference}`);
    if (found.length > 0) differing.push(`${dagId} (${version})`);
    else agreeing++;
  }
  say(`${agreeing} agree, ${refused} are refused and ${differing.length} differ`);
  const figures = [
    { label: `${version}: DAGs that agree`, value: agreeing, unit: "DAGs" },
    { label: `${version}: refused by name`, value: refused, unit: "DAGs" },
    {
      label: `${version}: rate`,
      value: (100 * agreeing) / expected.length,
      unit: "%",
      target: { atLeast: 90 },
    },
  ];
  return { figures, differing };
}
