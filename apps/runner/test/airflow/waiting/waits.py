from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.hitl import ApprovalOperator, HITLOperator
from airflow.providers.standard.sensors.date_time import DateTimeSensorAsync
from airflow.sdk import DAG, Param
from triggers import WaitForFile

with DAG("deferring"):
    WaitForFile.partial(task_id="files").expand(name=["a", "b", "c"])

with DAG("endings"):
    WaitForFile(task_id="late", name="never", limit=timedelta(milliseconds=200))
    WaitForFile(task_id="raises", name="raises")
    DateTimeSensorAsync(
        task_id="direct",
        target_time="2024-05-01T00:00:00+00:00",
        start_from_trigger=True,
        end_from_trigger=True,
    )

with DAG("crashing"):
    WaitForFile(task_id="crashes", name="crashes")

with DAG("asking"):
    HITLOperator(
        task_id="choose",
        subject="Which for {{ dag.dag_id }}?",
        options=["red", "blue"],
        params=dict(count=Param(1, type="integer", maximum=5)),
    )
    ApprovalOperator(task_id="approve", subject="Go on?") >> EmptyOperator(task_id="after")
    HITLOperator(
        task_id="unanswered",
        subject="Which?",
        options=["x", "y"],
        defaults="y",
        response_timeout=timedelta(milliseconds=100),
    )
