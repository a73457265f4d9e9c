"""A trigger of the project's own, which waits for a file."""

import asyncio
import os
from datetime import datetime, timezone

from airflow.sdk import BaseHook, BaseOperator
from airflow.triggers.base import BaseTrigger, TriggerEvent


def note(name, text):
    with open(name, "a") as file:
        file.write(f"{text}\n")


class FileTrigger(BaseTrigger):
    def __init__(self, name):
        super().__init__()
        self.name = name

    def serialize(self):
        return "triggers.FileTrigger", dict(name=self.name)

    async def run(self):
        password = (await asyncio.to_thread(BaseHook.get_connection, "db")).password
        self.log.info("Watching %s with %s", self.name, password)
        note(f"{self.name}.watchers", os.getpid())
        if self.name == "raises":
            raise ValueError("no such service")
        if self.name == "crashes":
            os._exit(1)
        while not os.path.exists(self.name):
            await asyncio.sleep(0.02)
        yield TriggerEvent(dict(at=datetime(2024, 5, 1, tzinfo=timezone.utc)))

    async def cleanup(self):
        note(f"{self.name}.cleaned", "")


class WaitForFile(BaseOperator):
    template_fields = ("name",)

    def __init__(self, name, limit=None, **kwargs):
        super().__init__(**kwargs)
        self.name, self.limit = name, limit

    def execute(self, context):
        note(f"{self.name}.executed", "")
        context["ti"].xcom_push("before", 1)
        trigger = FileTrigger(self.name)
        self.defer(trigger=trigger, method_name="go_on", kwargs=dict(n=2), timeout=self.limit)

    def go_on(self, context, event, n):
        ti = context["ti"]
        return [
            event["at"].year,
            n,
            ti.try_number,
            ti.xcom_pull(self.task_id, key="before", map_indexes=ti.map_index),
        ]
