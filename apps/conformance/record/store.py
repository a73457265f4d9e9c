"""Makes runs and reads DAGs in Airflow's database, for recorders that run no task."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from airflow.models.dagrun import DagRun
from airflow.models.serialized_dag import SerializedDagModel
from airflow.sdk import DAG
from airflow.utils.state import DagRunState
from airflow.utils.types import DagRunTriggeredByType, DagRunType


def stored(dag: DAG, session: Any) -> Any:
    """The DAG as the scheduler sees it."""
    return SerializedDagModel.get_dag(dag.dag_id, session=session)


def start_run(dag: Any, date: datetime, run_type: str, session: Any, **fields: Any) -> DagRun:
    return dag.create_dagrun(
        run_id=f"{run_type}__{date.isoformat()}",
        logical_date=date,
        data_interval=(date, date),
        run_after=date,
        run_type=DagRunType(run_type),
        triggered_by=DagRunTriggeredByType.TEST,
        state=DagRunState.RUNNING,
        start_date=date,
        session=session,
        **fields,
    )
