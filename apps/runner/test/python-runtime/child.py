"""A minimal runtime, as docs/runtimes.md describes one.

A DAG file sets DAG_ID and lists its functions in TASKS. A function's first parameter reads
variables, and each further one names the task whose value it gets. Values are numbers or text.
"""

import inspect
import json
import os
import runpy
import sys
import traceback
from typing import Any, Callable

Json = dict[str, Any]

sys.dont_write_bytecode = True
incoming, outgoing = os.fdopen(3, "r"), os.fdopen(os.dup(3), "w")


def send(**message: Any) -> None:
    print(json.dumps(message), file=outgoing, flush=True)


def ask(query: str, /, **args: Any) -> Any:
    send(kind="query", id=1, name=query, args=args)
    return json.loads(incoming.readline())["value"]


def load(file: str) -> Json:
    sys.path.insert(0, os.path.dirname(file))
    return runpy.run_path(file)


def upstream_of(task: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(task).parameters)[1:]


def manifest_of(module: Json) -> Json:
    task = dict(kind="task", operator="task", group=None, mapped=False, gates=[], owner="python")
    task |= dict(triggerRule="all_success", retries=0, retryDelayMs=0, backoff=None, timeoutMs=None)
    task |= dict(
        pool="default_pool", queue="default", priority=0, concurrency=None, outlets=[], callbacks=[]
    )
    dag: Json = dict(format=2, runtime="python", id=module["DAG_ID"], description=None, params=None)
    dag |= dict(
        maxActiveRuns=1,
        maxActiveTasks=None,
        whenBusy="queue",
        pausedOnCreation=True,
        deadlineMs=None,
    )
    dag |= dict(tags=[], owners=["python"], callbacks=[], sqlFiles={}, variables=[], connections=[])
    dag["timetable"] = dict(
        schedule={"kind": "none"}, timezone="UTC", startDate=None, endDate=None, catchup=False
    )
    dag["tasks"] = [
        task | dict(id=one.__name__, upstream=upstream_of(one)) for one in module["TASKS"]
    ]
    return dag


def error_of(thrown: Exception) -> Json:
    return dict(code="task/threw", message=repr(thrown), retryable=True)


def describe(file: str, home: str) -> Json:
    try:
        module = load(file)
        found: Json = dict(dags=[dict(manifest=manifest_of(module))] if "DAG_ID" in module else [])
    except Exception as thrown:
        frame = traceback.extract_tb(thrown.__traceback__)[-1]
        found = dict(error=error_of(thrown), file=frame.filename, line=frame.lineno)
    imported = [getattr(one, "__file__", None) or "" for one in sys.modules.values()]
    return found | dict(sources=[path for path in imported if path.startswith(f"{home}/dags/")])


def attempt(bundle: str, request: Json) -> Json:
    try:
        task = load(bundle)[request["taskId"]]
        values = [json.loads(ask("result", taskId=name)["value"])[0] for name in upstream_of(task)]
        return dict(
            kind="success",
            result=json.dumps([task(lambda name: ask("variable", name=name), *values)]),
        )
    except Exception as thrown:
        return dict(kind="failed", error=error_of(thrown))


marker = json.loads(incoming.readline())["marker"]
send(kind="ready", protocol=1)
for line in iter(incoming.readline, ""):
    call = json.loads(line)
    if call["kind"] != "call":
        continue
    given = call["input"]
    if call["command"] == "describe":
        value = describe(given["file"], given["home"])
    else:
        value = attempt(given["bundle"], given["request"])
    for stream in (sys.stdout, sys.stderr):
        print(f'{marker}["end"]', file=stream, flush=True)
    send(kind="done", value=value)
