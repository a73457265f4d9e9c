"""Asks LatestOnlyOperator about a run, with the clock frozen."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch

import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from deploy import Case


def answers(cases: list[Case]) -> Iterator[str]:
    for case in cases:
        schedule = (
            CronDataIntervalTimetable(case["cron"], case["timezone"])
            if "cron" in case
            else DeltaDataIntervalTimetable(timedelta(minutes=case["everyMinutes"]))
        )
        with DAG("latest", schedule=schedule):
            latest = LatestOnlyOperator(task_id="latest")
            latest >> EmptyOperator(task_id="task")
        start, end, now = (pendulum.parse(case[name]) for name in ("start", "end", "now"))
        run = SimpleNamespace(
            run_type=case["type"],
            logical_date=start,
            data_interval_start=start,
            data_interval_end=end,
        )
        with patch("pendulum.now", return_value=now):
            yield "run" if latest.choose_branch({"dag_run": run}) else "skipped"
