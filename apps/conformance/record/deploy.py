"""Gives Airflow the DAGs of a list of cases, as a DAG file that it has parsed and stored."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Callable

from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.sdk import DAG

try:
    from airflow.dag_processing.dagbag import DagBag, sync_bag_to_db
except ImportError:  # Airflow 3.1
    from airflow.models.dagbag import DagBag, sync_bag_to_db

Case = dict[str, Any]


def deploy(build: Callable[[str, Case], DAG], cases: list[Case]) -> list[DAG]:
    """`build(dag_id, case)` must be a top-level function of a module in this folder."""
    folder = Path(os.environ["AIRFLOW_HOME"], "dags")
    prefix = f"cases{len(list(folder.glob('*.py')))}"
    ids = [f"{prefix}_{index}" for index in range(len(cases))]
    file = folder / f"{prefix}.py"
    lines = [f"{dag_id} = build({dag_id!r}, {case!r})" for dag_id, case in zip(ids, cases)]
    file.write_text(
        "\n".join([f"from {build.__module__} import {build.__name__} as build", *lines])
    )

    DagBundlesManager().sync_bundles_to_db()
    bag = DagBag(file, safe_mode=False)
    if bag.import_errors:
        raise RuntimeError(bag.import_errors)
    sync_bag_to_db(bag, "dags-folder", None)
    return [bag.dags[dag_id] for dag_id in ids]
