"""Renders templates that read only a run's dates, inside a task of `dag.test()`."""

from __future__ import annotations

from collections.abc import Iterator

import pendulum
from airflow.sdk import DAG, task
from deploy import Case, deploy

rendered: dict[str, str] = {}


def keep(case_id: str, text: str) -> None:
    rendered[case_id] = text


def build(dag_id: str, cases: Case) -> DAG:
    with DAG(dag_id) as dag:
        for case_id, template in cases.items():
            task(task_id=case_id)(keep)(case_id, template)
    return dag


def answers(cases: list[Case]) -> Iterator[Case]:
    by_date: dict[str, Case] = {}
    for case in cases:
        by_date.setdefault(case["context"]["logicalDate"], {})[case["id"]] = case["template"]
    for date, dag in zip(by_date, deploy(build, list(by_date.values()))):
        dag.test(logical_date=pendulum.parse(date))
    return ({"text": rendered[case["id"]]} for case in cases)
