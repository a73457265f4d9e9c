"""Runs the triggers of one DAG file's deferred tasks in one event loop, for the rest of a child's life."""

from __future__ import annotations

import asyncio
import contextlib
import io
import itertools
import json
import os
import sys
import threading
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, NoReturn

from . import internals, link
from .answers import Answers
from .dag_file import Version
from .link import Failure, Json, Link
from .values import encode, now_ms, to_time
from .waits import plan_in

# The runner lets a child have 32 queries unanswered.
MAX_QUERIES = 16
# An operator's trigger gets this long to cancel its job when the task is cleared or cancelled.
KILL_S = 5

_current: ContextVar[Trigger | None] = ContextVar("trigger", default=None)


class SharedLink:
    """Lets many threads ask at once. It ends the process when the runner stops the call."""

    def __init__(self, own: Link) -> None:
        self._link = own
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Json]] = {}
        self._sending = threading.Lock()
        self._places = threading.Semaphore(MAX_QUERIES)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        while (message := self._link.read())["kind"] == "answer":
            self._waiting.pop(message["id"]).set_result(message)
        os._exit(0)

    def ask(self, query: str, /, **args: Any) -> Any:
        with self._places:
            number, future = next(self._ids), Future[Json]()
            self._waiting[number] = future
            with self._sending:
                self._link.send(kind="query", id=number, name=query, args=args)
            answer = future.result()
        if "error" in answer:
            raise Failure(**answer["error"])
        return answer["value"]


class Trigger:
    """One wait's trigger. To `Answers` it is the link of the task that waits."""

    def __init__(self, shared: SharedLink, start: Json, version: Version) -> None:
        self._shared, self._id, self._request = shared, start["id"], start["request"]
        self._plan = plan_in(start["data"])
        self.unfinished_line = ""
        self.answers = Answers(self, dict(request=self._request))  # type: ignore[arg-type]
        self.answers.dags = version.dags

    def ask(self, query: str, /, **args: Any) -> Any:
        given = {name: value for name, value in args.items() if value is not None}
        return self._shared.ask("askAs", id=self._id, name=query, args=given)

    def log(self, level: str, text: str) -> None:
        # Its task may wait no longer.
        with contextlib.suppress(Failure):
            self._shared.ask("triggerLog", id=self._id, level=level, text=text[-1_000_000:])

    async def run(self) -> None:
        _current.set(self)
        try:
            value = json.dumps(
                await first_event(self._plan["trigger"], self._request, self._plan["endsAt"])
            )
        except (Exception, SystemExit):
            self.log("error", f"The trigger failed.\n{traceback.format_exc().rstrip()}")
            value = json.dumps(dict(failure="Trigger failure"))
        with contextlib.suppress(Failure):
            try:
                self._shared.ask("fire", id=self._id, value=encode(value))
            except Failure as refused:
                failure = dict(failure=f"The trigger's event cannot be stored. {refused}")
                self._shared.ask("fire", id=self._id, value=encode(json.dumps(failure)))


async def first_event(stored: Json, request: Json, ends_at: int | None) -> Json:
    trigger = await internals.make_trigger(stored, request)
    trigger.timeout_after = to_time(ends_at)
    events = trigger.run()
    try:
        async for event in events:
            return internals.fired_by(event)
        raise RuntimeError("It ended without an event.")
    except asyncio.CancelledError:
        if hasattr(trigger, "on_kill") and not (ends_at and ends_at <= now_ms()):
            with contextlib.suppress(Exception):
                await asyncio.wait_for(trigger.on_kill(), KILL_S)
        raise
    finally:
        with contextlib.suppress(Exception):
            await events.aclose()
        with contextlib.suppress(Exception):
            await trigger.cleanup()


class _Output(io.TextIOBase):
    """Sends what a trigger prints to its own task's log."""

    def write(self, text: str) -> int:
        if trigger := _current.get():
            lines, end, trigger.unfinished_line = (trigger.unfinished_line + text).rpartition("\n")
            if end:
                trigger.log("info", lines)
        return len(text)


def run_triggers(own: Link, version: Version) -> NoReturn:
    shared = SharedLink(own)
    running: dict[int, tuple[Trigger, asyncio.Task[None]]] = {}

    def write(kind: str, *fields: str) -> None:
        if kind == "mask":
            shared.ask("mask", secret=fields[0])
        elif trigger := _current.get():
            trigger.log(*fields)

    def answer(request: Json) -> Json | None:
        # A thread that a trigger starts by itself does not know whose it is. Any task may read settings.
        trigger = _current.get() or list(running.values())[-1][0]
        return trigger.answers.answer(request)

    link.send_records_to(write)
    internals.answer_in_process(answer)
    sys.stdout = sys.stderr = _Output()

    async def serve() -> NoReturn:
        # Triggers may fill the loop's own pool of threads, so this has one for itself.
        poller, loop = ThreadPoolExecutor(1), asyncio.get_running_loop()
        while True:
            changes = await loop.run_in_executor(poller, shared.ask, "nextTriggers")
            for number in changes["stop"]:
                running.pop(number)[1].cancel()
            for start in changes["start"]:
                trigger = Trigger(shared, start, version)
                running[start["id"]] = trigger, asyncio.create_task(trigger.run())

    asyncio.run(serve())
