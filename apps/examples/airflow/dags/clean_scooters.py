"""Cleans a file of scooter trips, and keeps those of eleven days."""

import os
from datetime import datetime, timedelta

import pandas as pd
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG

DATA = os.path.join(os.environ["AIRFLOW_HOME"], "data")


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(f"{DATA}/{name}", dtype=str, keep_default_na=False)


def clean() -> None:
    trips = read("scooter.csv").drop(columns="region_id").rename(columns=str.lower)
    trips["started_at"] = pd.to_datetime(trips["started_at"], format="%m/%d/%Y %H:%M")
    trips.to_csv(f"{DATA}/cleanscooter.csv", index=False)


def keep_window() -> None:
    trips = read("cleanscooter.csv")
    inside = (trips["started_at"] > "2019-05-23") & (trips["started_at"] < "2019-06-03")
    trips[inside].to_csv(f"{DATA}/may23-june3.csv", index=False)


with DAG(
    "Cleaning_Data",
    schedule=timedelta(minutes=5),
    default_args={
        "owner": "data-team",
        "start_date": datetime(2021, 9, 15),
        "retries": 1,
        "retry_delay": timedelta(minutes=5),
    },
):
    (
        BashOperator(task_id="starting", bash_command='echo "Cleaning the trips"')
        >> PythonOperator(task_id="cleaning_df", python_callable=clean)
        >> PythonOperator(task_id="Filtering_df", python_callable=keep_window)
        >> BashOperator(
            task_id="copy_df",
            bash_command='cd "$AIRFLOW_HOME/data" && mkdir -p outbox && cp may23-june3.csv outbox/',
        )
    )
