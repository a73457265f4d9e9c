"""The XComs that one attempt pushes and pulls. A task's return value is its result."""

from __future__ import annotations

from typing import Any

from . import internals
from .link import Failure, Json, Link
from .values import NO_VALUE, decode, encode

RETURN_KEY = "return_value"
MAX_BYTES = 8 * 1024 * 1024

# The items of a map all read the same lists, so the child keeps the latest few, with their stamps.
_recent: dict[tuple[Any, ...], tuple[str, list[Any]]] = {}
_MAX_RECENT = 4


class XComs:
    def __init__(self, link: Link, call: Json) -> None:
        self._link = link
        request = call.get("request", {})
        run = request.get("run", {})
        self._run = (run.get("dagId"), run.get("runId"))
        self._own = (*self._run, request.get("taskId"), request.get("mapIndex"))
        self._sent: dict[str, str] = dict(call.get("results") or [])
        self._read: dict[tuple[Any, ...], list[Any]] = {}
        self._unsaved: dict[str, str | None] = {}
        self.pushed: dict[str, str] = {}
        self.can_save = request.get("work", {}).get("kind") == "try"

    def set(self, asked: Json) -> None:
        if (asked.get("mapped_length") or 0) > internals.MAX_MAP_LENGTH:
            raise Failure(
                "airflow/map-too-long",
                f"The value has {asked['mapped_length']} items, and a map may have "
                f"{internals.MAX_MAP_LENGTH}.",
                "Map over batches, or raise AIRFLOW__CORE__MAX_MAP_LENGTH.",
            )
        key, encoded = self._own_key(asked), encode(asked["value"])
        beside = [len(k) + len(v) for k, v in self.pushed.items() if k not in (key, RETURN_KEY)]
        if len(encoded) + (0 if key == RETURN_KEY else len(key) + sum(beside)) > MAX_BYTES:
            raise Failure(
                "airflow/xcom-too-large",
                f'The XCom "{key}" is too large. A return value may take 8 MiB, and so may a '
                "task's other XComs together.",
                "Write the data to a file or a bucket, and push its path.",
            )
        self.pushed[key] = self._unsaved[key] = encoded

    def delete(self, asked: Json) -> None:
        key = self._own_key(asked)
        self.pushed.pop(key, None)
        self._unsaved[key] = None

    def take_result(self) -> str:
        self._unsaved.pop(RETURN_KEY, None)
        return self.pushed.get(RETURN_KEY, NO_VALUE)

    def save(self) -> None:
        if self._unsaved and self.can_save:
            unsaved, self._unsaved = self._unsaved, {}
            self._link.ask("saveXcoms", xcoms=list(unsaved.items()))

    def pull(self, asked: Json, map_index: int | None, *, is_lazy: bool = False) -> list[Any]:
        """Gives the values of one instance, or with no index those of all, in order.

        A lazy sequence asks for its items one by one, and they are read only once.
        """
        run, task, key = (asked["dag_id"], asked["run_id"]), asked["task_id"], asked["key"]
        if (*run, task) == self._own[:3]:
            self.save()
        if (*run, task, -1 if map_index is None else map_index) == self._own and key in self.pushed:
            return [decode(self.pushed[key])]
        is_one = map_index is not None and not asked.get("include_prior_dates")
        if is_one and run == self._run and key == RETURN_KEY and task in self._sent:
            if map_index == -1 and self._own[3] == -1:
                return [] if self._sent[task] == NO_VALUE else [decode(self._sent[task])]

        name = (*run, task, key, map_index, bool(asked.get("include_prior_dates")))
        if is_lazy and name in self._read:
            return self._read[name]
        stamp, values = _recent.pop(name, (None, []))
        fields = ("dagId", "runId", "taskId", "key", "mapIndex", "withEarlierRuns")
        found = self._link.ask("xcoms", **dict(zip(fields, name)), unlessStamp=stamp)
        if found["values"] is not None:
            values = [decode(encoded) for encoded in found["values"]]
        if found["stamp"] is not None:
            _recent[name] = (found["stamp"], values)
            if len(_recent) > _MAX_RECENT:
                del _recent[next(iter(_recent))]
        self._read[name] = values
        return values

    def _own_key(self, asked: Json) -> str:
        place = (asked["dag_id"], asked["run_id"], asked["task_id"], index_of(asked))
        if place != self._own and self.can_save:
            raise Failure(
                "airflow/unsupported",
                f'The task changes an XCom of "{asked["task_id"]}", and may change only its own.',
                "Push the value from this task, and pull it from here.",
            )
        key: str = asked["key"]
        return key


def index_of(asked: Json) -> int:
    index: int | None = asked.get("map_index")
    return -1 if index is None else index
