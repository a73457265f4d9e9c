export { TESTED_VERSIONS } from "./installation.ts";
export { type AirflowOperatorOptions, airflowOperator } from "./operator.ts";
