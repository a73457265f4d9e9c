import { fileURLToPath } from "node:url";
import { defineOperator, type Operator, type Output, refusal, type Schema } from "@millrace/core";
import { pythonFunction } from "@millrace/provider-python";

export interface AirflowOperatorOptions<S extends Schema> {
  /** Checks and types what the operator returns. */
  result?: S;
  /** A program, or its path from the project's folder. Default: the project's interpreter. */
  interpreter?: string;
}

const PROGRAM = fileURLToPath(new URL("python/run_operator.py", import.meta.url));
const IMPORT_PATH = /^((?:[a-z_]\w*\.)*[a-z_]\w*)\.([a-z_]\w*)$/i;

/**
 * Makes an operator of an Airflow operator or sensor. A task's options are its arguments.
 *
 * @example
 * const query = airflowOperator("airflow.providers.common.sql.operators.sql.SQLExecuteQueryOperator");
 * dag.add("count", query, { conn_id: "warehouse", sql: "select count(*) from orders" });
 */
export function airflowOperator<S extends Schema = Schema>(
  path: string,
  options: AirflowOperatorOptions<S> = {},
): Operator<Record<string, unknown>, Output<S>> {
  const [, module, name] = (typeof path === "string" && IMPORT_PATH.exec(path)) || [];
  if (!module || !name) {
    throw refusal(
      "airflow/bad-operator",
      `${JSON.stringify(path)} is not the import path of a class.`,
      'Write it in full, as in "airflow.providers.standard.operators.bash.BashOperator".',
    );
  }
  const unknown = Object.keys(options).find((key) => key !== "result" && key !== "interpreter");
  if (unknown) {
    throw refusal(
      "airflow/bad-operator",
      `airflowOperator has no option \`${unknown}\`.`,
      "Give the operator's arguments to `dag.add`, and a schema as { result }.",
    );
  }
  const call = pythonFunction({ ...options, file: PROGRAM, function: "run", preload: [module] });
  return defineOperator({
    name,
    run: (args: Record<string, unknown>, ctx) => call({ path, arguments: args }, ctx),
  }) as Operator<Record<string, unknown>, Output<S>>;
}
