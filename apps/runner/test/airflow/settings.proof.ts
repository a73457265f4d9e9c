import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { airflowProject, airflows } from "./project.ts";

const DAG = `from datetime import datetime
from airflow.sdk import DAG, task
with DAG("zipped", schedule="0 5 * * *", start_date=datetime(2024, 1, 1)):
    @task
    def see(data_interval_start=None, data_interval_end=None, dag=None):
        print("saw", data_interval_start, data_interval_end, dag.catchup)
    see()`;

test("airflow.cfg and AIRFLOW__ variables give a DAG its meaning, also in a zip file", async () => {
  const [python] = airflows;
  const project = airflowProject(python, { AIRFLOW__CORE__DEFAULT_TIMEZONE: "Asia/Seoul" });
  project.write(
    "airflow.cfg",
    "[scheduler]\ncreate_cron_data_intervals = True\ncatchup_by_default = True\n",
  );
  project.write("zipped.py", DAG);
  execFileSync(python, ["-m", "zipfile", "-c", "dags/all.zip", "zipped.py"], { cwd: project.home });
  expect((await project.ok("dags", "test", "zipped", "2024-05-20")).stdout).toContain(
    "saw 2024-05-18 20:00:00+00:00 2024-05-19 20:00:00+00:00 True",
  );
});
