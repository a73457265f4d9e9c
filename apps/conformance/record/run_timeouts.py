"""Lets the scheduler time out a run in which each task has succeeded, hangs or waits."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta

import dag_runs
import pendulum
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.sdk import DAG
from airflow.utils.session import create_session
from deploy import Case, deploy
from store import start_run, stored

STATES = {"succeed": "success", "fail": "failed", "hang": "running"}


def build(dag_id: str, case: Case) -> DAG:
    dag = dag_runs.build(dag_id, case)
    dag.dagrun_timeout = timedelta(seconds=case["timeoutSeconds"])
    return dag


def answers(cases: list[Case]) -> Iterator[Case]:
    scheduler = SchedulerJobRunner(Job())
    for case, dag in zip(cases, deploy(build, cases)):
        scripts = {spec["id"]: spec["do"] for spec in case["tasks"]}
        with create_session() as session:
            run = start_run(stored(dag, session), pendulum.datetime(2024, 1, 1), "manual", session)
            for _ in scripts:
                for ti in run.task_instance_scheduling_decisions(session=session).schedulable_tis:
                    ti.state, ti.try_number = STATES[scripts[ti.task_id]], 1
                session.flush()
            scheduler._schedule_dag_run(run, session=session)
        yield dag_runs.end_of(run)
