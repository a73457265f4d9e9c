"""Renders the names of the previous successful run in a task, after storing the runs of `history`."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from airflow.models.dagrun import DagRun
from airflow.sdk import DAG, task
from airflow.utils.session import create_session
from deploy import Case, deploy

TEMPLATE = "{{ prev_data_interval_start_success }} to {{ prev_data_interval_end_success }}"


def day(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def echo(text: str) -> str:
    return text


def build(dag_id: str, case: Case) -> DAG:
    with DAG(dag_id) as dag:
        task(task_id="render")(echo)(TEMPLATE)
    return dag


def answer(dag: DAG, case: Case) -> Case:
    with create_session() as session:
        for run in case["history"]:
            start = day(run["date"])
            stored = DagRun(
                dag_id=dag.dag_id,
                run_id=f"earlier_{run['date']}",
                logical_date=start,
                data_interval=(start, start + timedelta(days=1)),
                run_after=start + timedelta(days=1),
                run_type="manual",
                state=run["state"],
            )
            session.add(stored)
            session.flush()
    run = dag.test(logical_date=day(case["date"]))
    return {"text": run.get_task_instance("render").xcom_pull(task_ids="render")}


def answers(cases: list[Case]) -> Iterator[Case]:
    return map(answer, deploy(build, cases), cases)
