"""Writes each hour's population figures to S3, under a key made from the run's interval."""

from datetime import datetime

import pandas as pd
from airflow.providers.amazon.aws.hooks.s3 import S3Hook
from airflow.providers.http.operators.http import HttpOperator
from airflow.sdk import DAG, Variable, task
from airflow.timetables.interval import CronDataIntervalTimetable

with DAG(
    "seoul_city_data",
    schedule=CronDataIntervalTimetable("@hourly", timezone="UTC"),
    start_date=datetime(2023, 8, 10),
    params={"current_data_file_name": "0000"},
):
    extract = HttpOperator(
        task_id="extract_population_data",
        http_conn_id="city_api",
        method="GET",
        endpoint="seoul-population.json",
        response_filter=lambda response: response.json(),
    )

    @task
    def transform_population_data(areas: list) -> list:
        return [areas]

    @task
    def load_current_seoul_data_to_s3(tables: list, name: str, data_interval_start=None) -> None:
        start = data_interval_start
        folder = f"seoul-city-data/year={start.year}/month={start.month}/day={start.day}"
        key = f"{folder}/{name}_{start}.parquet"
        print(key)
        parquet = pd.DataFrame(tables[0]).to_parquet(index=False)
        S3Hook().load_bytes(parquet, key, Variable.get("seoul_bucket"), replace=True)

    load_current_seoul_data_to_s3(
        transform_population_data(extract.output), "{{ params.current_data_file_name }}"
    )
