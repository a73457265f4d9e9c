"""Flattens nested prices. A missing number is 0, and a null stays null."""

import json
import os
from pathlib import Path

import pandas as pd
from airflow.sdk import dag, task

DATA = Path(os.environ["AIRFLOW_HOME"], "data")


@dag(schedule=None)
def stock_prices() -> None:
    @task
    def flatten() -> None:
        days = json.loads((DATA / "stock-prices.json").read_text())
        rows = [
            {
                "timestamps": timestamp,
                "open": day.get("price", {}).get("open", 0),
                "close": day.get("price", {}).get("close", 0),
                "volume": day.get("volume", 0),
            }
            for timestamp, day in days.items()
        ]
        pd.DataFrame(rows).to_csv(DATA / "stock-prices.csv", index=False)

    flatten()


stock_prices()
