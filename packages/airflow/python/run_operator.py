"""Runs one Airflow operator as a task of a TypeScript DAG. @millrace/provider-python calls `run`."""

from __future__ import annotations

import logging
import os
import sys
from typing import Any

os.environ.setdefault("AIRFLOW_HOME", os.environ["MILLRACE_HOME"])
# Importing Airflow replaces the handler through which the provider logs.
_task_log: Any = logging.getLogger().handlers[0]
_unusable: Exception | None = None
# What Airflow prints as it starts is of no concern to the task.
_outputs = {number: os.dup(number) for number in (1, 2)}
try:
    with open(os.devnull, "w") as _nowhere:
        for _number in _outputs:
            os.dup2(_nowhere.fileno(), _number)
    logging.getLogger().handlers.clear()

    from millrace_airflow import single_operator

    single_operator.prepare(_task_log.write)
except ImportError as error:
    _unusable = error
finally:
    for _number, _saved in _outputs.items():
        os.dup2(_saved, _number)
        os.close(_saved)


def run(path: str, arguments: dict[str, Any], ctx: Any) -> Any:
    if _unusable:
        ctx.fail(
            f"{sys.executable} cannot import Airflow 3 ({_unusable}). "
            f"Install it with: {sys.executable} -m pip install 'apache-airflow>=3.1'"
        )
    return single_operator.run(path, arguments, ctx)
