"""Asks which tasks a clear of one task takes along."""

from __future__ import annotations

from collections.abc import Iterator

from dag_runs import build
from deploy import Case


def answers(cases: list[Case]) -> Iterator[list[str]]:
    for case in cases:
        dag = build("cleared", case)
        subset = dag.partial_subset([case["clear"]], include_upstream=False)
        yield sorted(subset.task_ids)
