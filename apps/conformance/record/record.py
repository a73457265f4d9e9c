"""Fills in `expected` in vector files by asking Airflow. Run it with Airflow's own interpreter.

The module that answers for a file is named in RECORDERS. Its `answers(cases)` yields one answer for
each case. With --check nothing is written, and a case that Airflow answers differently is listed.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path

RECORDERS = {
    "asset-conditions.json": "asset_runs",
    "asset-runs-held-back.json": "asset_runs",
    "template-zones.json": "template_zones",
    "dag-runs.json": "dag_runs",
    "previous-success.json": "previous_success",
    "setup-teardown.json": "dag_runs",
    "setup-clears.json": "setup_clears",
    "run-timeouts.json": "run_timeouts",
    "previous-runs.json": "previous_runs",
    "latest-only.json": "latest_only",
    "pool-slots.json": "pool_slots",
    "mapped-groups.json": "dag_runs",
}


def start_airflow(home: Path) -> None:
    """Makes an empty Airflow with a SQLite database. No scheduler or server is started."""
    (home / "dags").mkdir()
    os.environ.update(
        AIRFLOW_HOME=str(home),
        AIRFLOW__CORE__LOAD_EXAMPLES="false",
        AIRFLOW__LOGGING__LOGGING_LEVEL="CRITICAL",
    )
    from airflow.utils.db import initdb

    initdb()


def record(path: Path, only_check: bool) -> int:
    """Returns how many of the file's cases were answered differently than it says."""
    cases = json.loads(path.read_text())
    answers = importlib.import_module(RECORDERS[path.name]).answers(cases)
    differing = 0
    for case, answer in zip(cases, answers):
        if case.get("expected", answer) != answer:
            differing += 1
            print(f"differs: {path.name} {case['id']}: {json.dumps(answer)}", file=sys.__stderr__)
        case["expected"] = answer
    if not only_check:
        lines = (json.dumps(case, separators=(",", ":")) for case in cases)
        path.write_text("[\n" + ",\n".join(lines) + "\n]\n")
    return differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as folder:
        start_airflow(Path(folder))
        differing = sum(record(path, args.check) for path in args.files)
    sys.exit(1 if args.check and differing else 0)
