"""Turns JSON values into the encoding of results (see docs/runtimes.md), and back."""

from __future__ import annotations

import json
import math
from datetime import datetime, timedelta, timezone
from enum import Enum
from typing import Any

from .link import Failure

NO_VALUE = "-1"

_CONSTANTS = {-1: None, -2: None, -3: math.nan, -4: math.inf, -5: -math.inf, -6: -0.0}
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)


def encode(value: Any) -> str:
    entries: list[Any] = []

    def add(part: Any) -> int:
        if isinstance(part, float) and not math.isfinite(part):
            return -3 if math.isnan(part) else -4 if part > 0 else -5
        place = len(entries)
        entries.append(part)
        if isinstance(part, dict) and "__proto__" in part:
            entries[place] = ["Map", *(add(one) for pair in part.items() for one in pair)]
        elif isinstance(part, dict):
            entries[place] = {key: add(member) for key, member in part.items()}
        elif isinstance(part, list):
            entries[place] = [add(member) for member in part]
        elif isinstance(part, int) and abs(part) >= 2**53:
            entries[place] = ["BigInt", str(part)]
        return place

    root = add(value)
    return json.dumps(entries if root == 0 else root, separators=(",", ":"))


def decode(encoded: str) -> Any:
    """A TypeScript task's dates become ISO text, its sets lists, and its bytes base64."""
    entries = json.loads(encoded)

    def get(place: int) -> Any:
        if place < 0:
            return _CONSTANTS[place]
        entry = entries[place]
        if isinstance(entry, dict):
            return {key: get(member) for key, member in entry.items()}
        if not isinstance(entry, list):
            return entry
        if not entry or not isinstance(entry[0], str):
            return [get(member) for member in entry]
        kind, *parts = entry
        if kind in ("Date", "BigInt"):
            return int(parts[0]) if kind == "BigInt" else parts[0]
        if kind in ("Set", "Buffer"):
            return [get(member) for member in parts] if kind == "Set" else get(parts[0])
        if kind == "Map":
            return {str(get(key)): get(member) for key, member in zip(parts[::2], parts[1::2])}
        if kind == "null":
            return {key: get(member) for key, member in zip(parts[::2], parts[1::2])}
        raise Failure(
            "airflow/unreadable-value",
            f"The value holds a {kind}, which an XCom cannot.",
            "Have the other task return JSON.",
        )

    return get(entries if isinstance(entries, int) else 0)


def to_ms(time: datetime) -> int:
    return round(time.timestamp() * 1_000_000) // 1000


def now_ms() -> int:
    return to_ms(datetime.now(timezone.utc))


def to_time(ms: int | None) -> datetime | None:
    return None if ms is None else _EPOCH + ms * _MILLISECOND


def plain(value: Any) -> Any:
    """Gives any value as JSON: times and durations in milliseconds, and objects as text."""
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, datetime):
        return to_ms(value if value.tzinfo else value.replace(tzinfo=timezone.utc))
    if isinstance(value, timedelta):
        return round(value.total_seconds() * 1000)
    if isinstance(value, dict):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(member) for member in value]
    if isinstance(value, (set, frozenset)):
        return sorted((plain(member) for member in value), key=str)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    # The usual text of an object holds its address, which would make a new version at each load.
    return f"<{type(value).__name__}>"
