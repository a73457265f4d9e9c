// Says what is wrong with the project's Python, or with a file that it cannot import.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Installed, LoadFailure, Unusable } from "./facts.ts";

/** The releases of Airflow that our tests run on, oldest first. */
export const TESTED_VERSIONS = ["3.1.8", "3.3.2"] as const;

export interface Problem {
  readonly code: string;
  readonly message: string;
  readonly remedy: string;
}

const AIRFLOW = `apache-airflow==${TESTED_VERSIONS.at(-1)}`;
const MAKE_VENV = `python3 -m venv .venv && .venv/bin/pip install ${AIRFLOW}`;
export const UPGRADE =
  "This is Airflow 2's spelling. Upgrade the files with: ruff check --preview --select AIR3 --fix --unsafe-fixes dags/";

/** These providers are named by two words, as `cncf.kubernetes` is. */
const PROVIDER_FAMILIES = ["apache", "atlassian", "cncf", "common", "dbt", "microsoft"];
const REMOVED_ARGUMENTS =
  /\b(schedule_interval|timetable|concurrency|default_view|orientation|fail_stop|provide_context|task_concurrency|xcom_push|execution_date|use_dill)\b/;

export function noPython(detail: string): Problem {
  return {
    code: "airflow/no-python",
    message: `This is an Airflow DAG file, and Python could not be started. ${detail}`,
    remedy: `Install Python 3.10 or later, and in the project run: ${MAKE_VENV}. MILLRACE_PYTHON names another interpreter.`,
  };
}

export function noAirflow({ python, airflow, text }: Unusable): Problem {
  const remedy = existsSync(join(dirname(python), "../pyvenv.cfg"))
    ? `Run: ${python} -m pip install ${AIRFLOW}`
    : `In the project, run: ${MAKE_VENV}`;
  if (airflow !== undefined && !/^([12]|3\.0)\./.test(airflow))
    return {
      code: "airflow/unusable",
      message: `${python} has Airflow ${airflow}, which cannot be started: ${text}`,
      remedy: `Check its packages, airflow.cfg and config/. The tested versions are ${TESTED_VERSIONS.join(" and ")}.`,
    };
  const message =
    airflow === undefined
      ? `This is an Airflow DAG file, and ${python} has no Airflow.`
      : `${python} has Airflow ${airflow}, and Millrace needs 3.1 or later.`;
  return { code: "airflow/not-installed", message, remedy };
}

export function findingOn({ airflow, python, program }: Installed): {
  message: string;
  remedy: string | null;
} {
  const minor = (version: string): string => version.split(".", 2).join(".");
  const message = `Airflow ${airflow} on Python ${python} (${program})`;
  if (TESTED_VERSIONS.map(minor).includes(minor(airflow))) return { message, remedy: null };
  return {
    message: `${message} is a version that Millrace has not been tested with.`,
    remedy: `It may well work. The tested ones are ${TESTED_VERSIONS.join(" and ")}.`,
  };
}

export function problemOf(failure: LoadFailure, { program }: Installed): Problem {
  const { kind, text, name, source = "", record } = failure;
  if (record) return record;
  const message = kind ? `${kind}: ${text}` : text;
  const install = (what: string): string => `Run: ${program} -m pip install ${what}`;
  if (/^(Syntax|Indentation|Tab)Error$/.test(kind))
    return { code: "dag/syntax", message, remedy: "Correct the code there." };

  const isImport = kind === "ModuleNotFoundError" || kind === "ImportError";
  if (kind === "ModuleNotFoundError" && name?.startsWith("airflow.providers.")) {
    const path = /airflow\.providers\.[\w.]+/.exec(source)?.[0] ?? "";
    const words = (path.startsWith(name) ? path : name).split(".").slice(2);
    const provider = words.slice(0, PROVIDER_FAMILIES.includes(words[0] ?? "") ? 2 : 1);
    // Where the provider itself is there, the module is one that its later releases dropped.
    if (name.split(".").length - 2 <= provider.length) {
      const remedy = install(`apache-airflow-providers-${provider.join("-").replaceAll("_", "-")}`);
      return { code: "airflow/provider-missing", message, remedy };
    }
    const remedy =
      "The installed provider no longer has this module. Its changelog names the new one.";
    return { code: "airflow/old-spelling", message, remedy };
  }
  if (
    (isImport && /^airflow(\.|$)/.test(name ?? "")) ||
    (kind === "AttributeError" && text.includes("'airflow")) ||
    (/argument/i.test(text) && REMOVED_ARGUMENTS.test(text))
  )
    return { code: "airflow/old-spelling", message, remedy: UPGRADE };
  if (kind === "ModuleNotFoundError" && name) {
    const remedy = `Install the package that has it with ${program} -m pip install, or put the module into dags/ or plugins/.`;
    return { code: "dag/import-missing", message, remedy };
  }
  if (text.includes("VARIABLE_NOT_FOUND")) {
    const remedy =
      "Set it with `millrace variables set`, or in the environment as AIRFLOW_VAR_NAME.";
    return { code: "variable/missing", message, remedy };
  }
  return { code: "dag/load-threw", message, remedy: "Correct the code there." };
}
