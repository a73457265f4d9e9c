import { counted } from "@millrace/core";
import { listed } from "../listed.ts";
import type { Runner } from "../runner.ts";
import { viewLoadErrors, viewLoadFindings } from "../views/dag-files.ts";
import { viewDags } from "../views/dags.ts";
import { viewNeeds } from "../views/needs.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

/** Examines the DAG files, and all that the DAGs name. Call it once the files are loaded. */
export async function examineDags(runner: Runner): Promise<Finding[]> {
  const { total } = await viewDags(runner, { statuses: ["active"] }, { limit: 0, offset: 0 });
  return [
    ...(await viewLoadErrors(runner)).map(({ location, message, remedy }) =>
      problem("dags", `${location}: ${message}`, remedy),
    ),
    ...(await viewLoadFindings(runner)).map(({ message, remedy }) =>
      remedy === null ? ok("runtime", message) : warning("runtime", message, remedy),
    ),
    ok("dags", `${counted(total, "DAG")} loaded`),
    ...(await viewNeeds(runner)).map(({ kind, name, named_by, problem: found }) =>
      found
        ? problem(kind, `${found.message} It is named by ${listed(named_by)}.`, found.remedy)
        : ok(kind, `${name} is there`),
    ),
  ];
}
