"""Logs each person's name, and writes all of them as JSON."""

import os
from datetime import datetime, timedelta

import pandas as pd
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG

DATA = os.path.join(os.environ["AIRFLOW_HOME"], "data")


def convert() -> None:
    people = pd.read_csv(f"{DATA}/data.csv", dtype={"zip": str})
    for name in people["name"]:
        print(name)
    people.to_json(f"{DATA}/fromAirflow.json", orient="records", force_ascii=False)


with DAG(
    "MyCSVDAG",
    schedule=timedelta(minutes=5),
    default_args={
        "owner": "data-team",
        "start_date": datetime(2020, 3, 18),
        "retries": 1,
        "retry_delay": timedelta(minutes=5),
    },
):
    starting = BashOperator(task_id="starting", bash_command='echo "Reading the CSV"')
    starting >> PythonOperator(task_id="convertCSVtoJson", python_callable=convert)
