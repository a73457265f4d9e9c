"""Runs graphs of scripted tasks with `dag.test()`. ../src/suites/scripted-dag.ts is its twin."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.sdk import DAG, get_current_context, task, task_group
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


def play_item(spec: Case, item: Case) -> Any:
    """An item of a group names the tasks that act otherwise for it."""
    return play(item.get(spec["id"], spec))


def declare_group(spec: Case, handles: dict[str, Any]) -> Any:
    @task_group(group_id=spec["id"])
    def group(item: Any) -> None:
        for member in spec["tasks"]:
            handles[member["id"]] = declare(member, handles, item)

    return group.expand(item=handles[spec["itemsFrom"]] if "itemsFrom" in spec else spec["items"])


def declare(spec: Case, handles: dict[str, Any], item: Any = None) -> Any:
    if spec["do"] == "group":
        return declare_group(spec, handles)
    decorator = task.branch if spec["do"] == "branch" else task
    options = {"retries": spec["retries"], "trigger_rule": spec["triggerRule"]}
    own_id = spec["id"] if item is None else spec["id"].split(".")[-1]
    body = play if item is None else play_item
    operator = decorator(task_id=own_id, retry_delay=timedelta(0), **options)(body)
    if item is not None:
        handle = operator(spec, item)
    elif spec["do"] == "map":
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
        members = [member for spec in case["tasks"] for member in spec.get("tasks", [])]
        for spec in [*members, *case["tasks"]]:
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
