"""Asks the scheduler whether a task with depends_on_past may start in the last of some daily runs."""

from __future__ import annotations

from collections.abc import Iterator

import pendulum
from airflow.models.backfill import Backfill, BackfillDagRun
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.utils.session import create_session
from deploy import Case, deploy
from store import start_run, stored

FIRST_DAY = pendulum.datetime(2024, 1, 1)


def build(dag_id: str, case: Case) -> DAG:
    with DAG(dag_id, schedule="@daily", start_date=FIRST_DAY, catchup=case["catchup"]) as dag:
        past = {"depends_on_past": True, "wait_for_downstream": case["waitForDownstream"]}
        BashOperator(task_id="task", bash_command="true", **past) >> BashOperator(
            task_id="child", bash_command="true"
        )
    return dag


def answers(cases: list[Case]) -> Iterator[str]:
    for case, declared in zip(cases, deploy(build, cases)):
        with create_session() as session:
            dag = stored(declared, session)
            backfill = Backfill(
                dag_id=dag.dag_id, from_date=FIRST_DAY, to_date=FIRST_DAY, dag_run_conf={}
            )
            session.add(backfill)
            session.flush()
            ordinal = 0
            for spec in case["runs"]:
                date = FIRST_DAY.add(days=spec["day"])
                run = start_run(dag, date, spec["type"], session)
                if spec["type"] == "backfill":
                    run.backfill_id, ordinal = backfill.id, ordinal + 1
                    place = {"logical_date": date, "sort_ordinal": ordinal}
                    session.add(BackfillDagRun(backfill_id=backfill.id, dag_run_id=run.id, **place))
                for ti in run.get_task_instances(session=session):
                    state = spec.get("states", {}).get(ti.task_id, "pending")
                    if state is None:
                        session.delete(ti)
                    elif state != "pending":
                        ti.state = state
                session.flush()
            ready = run.task_instance_scheduling_decisions(session=session).schedulable_tis
        yield "run" if ready else "wait"
