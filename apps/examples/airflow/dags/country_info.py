"""Replaces a warehouse table with what a countries API gives, in one transaction."""

from contextlib import closing
from datetime import datetime, timedelta

import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def get_country_info(url: str) -> list:
    response = requests.get(url, timeout=60)
    response.raise_for_status()
    return [
        [country["name"]["official"], country["population"], f"{country['area']:.15g}"]
        for country in response.json()
    ]


@task
def load(schema: str, table: str, records: list) -> None:
    target = f"{schema}.{table}"
    with closing(PostgresHook("redshift_dev_db").get_conn()) as db, db.cursor() as cursor:
        cursor.execute(
            f"create table if not exists {target}"
            " (country varchar(150), population bigint, area varchar(150))"
        )
        cursor.execute(f"delete from {target}")
        cursor.executemany(f"insert into {target} values (%s, %s, %s)", records)
        db.commit()


with DAG(
    "CountryInfo",
    schedule="30 6 * * Sat",
    start_date=datetime(2023, 12, 13),
    max_active_runs=1,
    default_args={"retries": 1, "retry_delay": timedelta(minutes=3)},
):
    load("analytics", "country_info", get_country_info(Variable.get("country_url")))
