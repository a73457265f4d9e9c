"""Runs graphs of scripted tasks with `dag.test()`. ../src/suites/scripted-dag.ts is its twin."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.sdk import DAG, get_current_context, task
from deploy import Case, deploy


def play(script: Case) -> Any:
    if script["do"] == "fail" or get_current_context()["ti"].try_number <= script.get(
        "failFirst", 0
    ):
        raise RuntimeError("The script fails this try.")
    if script["do"] == "failNoRetry":
        raise AirflowFailException("The script fails for good.")
    if script["do"] == "skip":
        raise AirflowSkipException("The script skips.")
    return script.get("follow", script.get("returns"))


def declare(spec: Case, handles: dict[str, Any]) -> Any:
    decorator = task.branch if spec["do"] == "branch" else task
    options = {"retries": spec["retries"], "trigger_rule": spec["triggerRule"]}
    operator = decorator(task_id=spec["id"], retry_delay=timedelta(0), **options)(play)
    if spec["do"] == "map":
        items = handles[spec["itemsFrom"]] if "itemsFrom" in spec else spec["items"]
        handle = operator.expand(script=items)
    else:
        handle = operator(spec)
    if spec.get("role") == "setup":
        handle.as_setup()
    if spec.get("role") == "teardown":
        handle.as_teardown(on_failure_fail_dagrun=spec.get("onFailureFailDagRun", False))
    return handle


def build(dag_id: str, case: Case) -> DAG:
    with DAG(dag_id) as dag:
        handles: dict[str, Any] = {}
        for spec in case["tasks"]:
            handles[spec["id"]] = declare(spec, handles)
        for spec in case["tasks"]:
            for parent in spec["upstream"]:
                handles[parent] >> handles[spec["id"]]
    return dag


def end_of(run: Any) -> Case:
    tasks: Case = {}
    for ti in sorted(run.get_task_instances(), key=lambda ti: ti.map_index):
        end = {"state": ti.state, "tryNumber": ti.try_number}
        tasks[ti.task_id] = end if ti.map_index < 0 else [*tasks.get(ti.task_id, []), end]
    return {"runState": str(run.state), "tasks": tasks}


def answers(cases: list[Case]) -> Iterator[Case]:
    return (end_of(dag.test()) for dag in deploy(build, cases))
