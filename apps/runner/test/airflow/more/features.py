import multiprocessing
import os
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import DAG, Asset, AssetAlias, BaseOperator, Variable, task

LABEL = (Path(__file__).parent / "label.txt").read_text()
COUNTER = []

with DAG("interpreters"):

    @task.virtualenv(system_site_packages=False, expect_airflow=False)
    def fresh(n):
        return n + 1

    @task.external_python(python=sys.executable)
    def other(n):
        from airflow.sdk import Variable

        return [n, Variable.get("region")]

    other(fresh(1))

with DAG("bounds"):

    @task(show_return_value_in_logs=False)
    def large():
        return "x" * (9 << 20)

    @task
    def long():
        return list(range(1025))

    @task
    def count(x):
        COUNTER.append(x)
        return [len(COUNTER), len(LABEL)]

    @task
    def terminates():
        process = multiprocessing.get_context("fork").Process(target=time.sleep, args=[600])
        process.start()
        time.sleep(0.5)
        process.terminate()
        process.join()
        return process.exitcode

    terminates()
    large()
    count.override(task_id="never").expand(x=long())
    count(1) >> count(2)

with DAG("tidy", dagrun_timeout=timedelta(minutes=5)):

    @task
    def step(fails=False):
        assert not fails

    create, drop = step.override(task_id="create")(), step.override(task_id="drop")()
    with drop.as_teardown(setups=create):
        step.override(task_id="work")(True)

with DAG("past", schedule="@daily", start_date=datetime(2024, 5, 1), max_active_tasks=1):

    @task(depends_on_past=True, max_active_tis_per_dag=1)
    def total(ti, prev_data_interval_start_success):
        return (ti.xcom_pull(task_ids="total", include_prior_dates=True) or 0) + 1

    total()
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="publish")

with DAG("through_alias"):

    @task(outlets=[AssetAlias("daily")])
    def publish(outlet_events):
        outlet_events[AssetAlias("daily")].add(Asset("x-shop://day-1"), {"rows": 3})

    publish()

with DAG("on_alias", schedule=AssetAlias("daily"), is_paused_upon_creation=False):

    @task(inlets=[AssetAlias("daily")])
    def read(inlet_events, triggering_asset_events):
        event = inlet_events[AssetAlias("daily")][-1]
        return [event.asset.uri, event.extra, len(triggering_asset_events[AssetAlias("daily")])]

    read()


class Hangs(BaseOperator):
    def execute(self, context):
        context["ti"].xcom_push("job", 7)
        os.system("setsid sleep 600 & echo $! >> pids.txt")
        Path("pids.txt").open("a", buffering=1).write(f"{os.getpid()}\n")
        time.sleep(600)

    def on_kill(self):
        Variable.set("killed", "yes")


with DAG("hangs"):
    Hangs(task_id="hang")
