"""Asks whether a task may take its slots in a pool in which other tasks are running."""

from __future__ import annotations

from collections.abc import Iterator

import pendulum
from airflow.models.pool import Pool
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from airflow.ti_deps.deps.pool_slots_available_dep import PoolSlotsAvailableDep
from airflow.utils.session import create_session
from deploy import Case, deploy
from store import start_run, stored


def build(dag_id: str, case: Case) -> DAG:
    with DAG(dag_id, default_args={"pool": dag_id}) as dag:
        for index, slots in enumerate(case["running"]):
            EmptyOperator(task_id=f"running{index}", pool_slots=slots)
        EmptyOperator(task_id="task", pool_slots=case["wanted"])
    return dag


def answers(cases: list[Case]) -> Iterator[str]:
    for case, dag in zip(cases, deploy(build, cases)):
        with create_session() as session:
            session.add(Pool(pool=dag.dag_id, slots=case["size"], include_deferred=False))
            run = start_run(stored(dag, session), pendulum.datetime(2024, 1, 1), "manual", session)
            instances = {ti.task_id: ti for ti in run.get_task_instances(session=session)}
            task = instances.pop("task")
            for ti in instances.values():
                ti.state = "running"
            session.flush()
            is_met = PoolSlotsAvailableDep().is_met(ti=task, session=session)
        yield "run" if is_met else "wait"
