"""Asks Airflow's scheduler how many runs it makes after each step of a case.

A step is a list of assets to update, "pause" or "unpause". Runs end at once, except between the
steps "hold" and "release".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AssetAll, AssetAny
from deploy import Case, deploy


def named(dag_id: str, name: str) -> Asset:
    return Asset(f"test://{dag_id}/{name}")


def schedule_of(dag_id: str, condition: Any) -> Any:
    if isinstance(condition, str):
        return named(dag_id, condition)
    [(kind, parts)] = condition.items()
    return (AssetAny if kind == "any" else AssetAll)(*(schedule_of(dag_id, part) for part in parts))


def build(dag_id: str, case: Case) -> DAG:
    schedule = schedule_of(dag_id, case["condition"])
    with DAG(dag_id, schedule=schedule, max_active_runs=1, is_paused_upon_creation=False) as dag:
        EmptyOperator(task_id="task")
    return dag


def answers(cases: list[Case]) -> Iterator[list[int]]:
    for dag, case in zip(deploy(build, cases), cases):
        yield count_runs(dag.dag_id, case["steps"])


def count_runs(dag_id: str, steps: list[Any]) -> list[int]:
    from airflow.assets.manager import asset_manager
    from airflow.jobs.job import Job
    from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
    from airflow.models import DagModel, DagRun
    from airflow.utils.session import create_session
    from airflow.utils.sqlalchemy import prohibit_commit

    scheduler = SchedulerJobRunner(job=Job())
    counts: list[int] = []
    is_holding = False
    for step in steps:
        with create_session() as session:
            runs = session.query(DagRun).filter(DagRun.dag_id == dag_id)
            if step in ("pause", "unpause"):
                session.get(DagModel, dag_id).is_paused = step == "pause"
            elif step in ("hold", "release"):
                is_holding = step == "hold"
            else:
                for name in step:
                    asset = named(dag_id, name)
                    assert asset_manager.register_asset_change(asset=asset, session=session)
            for run in [] if is_holding else runs.all():
                run.state = "success"
            session.commit()
            with prohibit_commit(session) as guard:
                scheduler._create_dagruns_for_dags(guard, session)
            counts.append(runs.count() - sum(counts))
    return counts
