import { expect, test } from "vitest";
import { airflowProject, airflows } from "./airflow/project.ts";

const PLAIN = `from airflow.sdk import DAG
from airflow.providers.standard.operators.bash import BashOperator
`;

test("without Python, only a file that imports Airflow is an error, and it says what to install", async () => {
  const project = airflowProject("/no/such/python");
  project.writeDag(
    "typed.ts",
    'export default defineDag({ id: "typed", schedule: null }, () => {});',
  );
  project.write("dags/script.py", "print(1)");
  project.write("dags/ported.py", "# This was a DAG in Airflow.");
  expect(await project.json("dags", "list-import-errors")).toEqual([]);
  project.write("dags/sales.py", PLAIN);
  const { stdout } = await project.run("dags", "list-import-errors");
  expect(stdout).toMatch(/dags\/sales\.py.*\/no\/such\/python.*pip install apache-airflow==3/s);
});

test.skipIf(airflows.length === 0)(
  "check says which DAGs will run, and what stops each of the others",
  async () => {
    const project = airflowProject(airflows[0]);
    const files = {
      ".airflowignore": "drafts/\n",
      "drafts/half.py": `${PLAIN}1 / 0`,
      "helper.py": "1 / 0",
      "mixed.py": `${PLAIN}
with DAG("good"):
    BashOperator(task_id="a", bash_command="true", executor_config={"size": 2})
with DAG("sudo", default_args={"run_as_user": "etl"}):
    BashOperator(task_id="a", bash_command="true")
    BashOperator(task_id="b", bash_command="true")
with DAG(
    "endless",
    max_active_runs=1,
    schedule="@continuous",
): pass
with DAG("none_at_all", max_active_runs=0): pass`,
      "old_import.py": `${PLAIN}from airflow.operators.dummy import DummyOperator`,
      "old_argument.py": `${PLAIN}DAG("old", schedule_interval="@daily")`,
      "provider.py": `${PLAIN}from airflow.providers.snowflake.hooks.snowflake import SnowflakeHook`,
      "syntax.py": `${PLAIN}def f(:`,
      "cycle.py": `${PLAIN}with DAG("cycle"):
    a, b = (BashOperator(task_id=name, bash_command="true") for name in "ab")
    a >> b >> a`,
      "policy.py": `${PLAIN}dag = DAG("untagged")`,
    };
    for (const [name, text] of Object.entries(files)) project.write(`dags/${name}`, text);
    project.write(
      "config/airflow_local_settings.py",
      `from airflow.exceptions import AirflowClusterPolicyViolation
def dag_policy(dag):
    if dag.dag_id == "untagged": raise AirflowClusterPolicyViolation("It needs a tag")`,
    );

    project.write("plugins/broken.py", "1 / 0");
    const { code, stdout } = await project.run("check");
    expect(code).toBe(1);
    expect(stdout.split(/\n(?! )/)).toEqual(
      [
        /^dags\/cycle\.py\n.*Cycle detected/,
        /^dags\/mixed\.py:12\n {2}DAG "endless" uses the timetable ContinuousTimetable/,
        /^dags\/mixed\.py:6\n {2}DAG "sudo" uses run_as_user in task "a" and 1 other/,
        /^dags\/mixed\.py:14\n {2}Millrace cannot run DAG "none_at_all". At maxActiveRuns/,
        /^dags\/old_argument\.py:3\n.*schedule_interval.*\n.*ruff check .*AIR3/,
        /^dags\/old_import\.py:3\n.*\n.*ruff check .*AIR3/,
        /^dags\/policy\.py\n.*It needs a tag/,
        /^dags\/provider\.py:3\n.*\n.*pip install apache-airflow-providers-snowflake$/,
        /^dags\/syntax\.py:3\n {2}SyntaxError/,
        /^✓ Airflow 3\.\d+\.\d+ on Python/,
        /^! dags\/mixed\.py:5: DAG "good" uses executor_config in task "a", which has no effect/,
        /^! The plugin .*plugins\/broken\.py does not load: division by zero/,
        /^✓ 1 DAG will run: good\.$/,
        /^✗ 7 files failed to load\.$/,
        /^$/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  },
);
