"""The link to Node: lines of JSON on descriptor 3, and log records inside standard output."""

from __future__ import annotations

import json
import logging
import os
import threading
from typing import Any

_SOCKET = 3


class Refusal(Exception):
    """A failure with one of Millrace's error codes."""

    def __init__(self, code: str, message: str, remedy: str, retryable: bool = False) -> None:
        super().__init__(code, message, remedy, retryable)
        self.code, self.message, self.remedy, self.retryable = code, message, remedy, retryable

    def __str__(self) -> str:
        return self.message


class Link:
    """Each side sends only in answer to the other, so a fork never finds input in the buffer."""

    def __init__(self) -> None:
        os.set_inheritable(_SOCKET, False)
        self._input = open(_SOCKET, "rb", closefd=False)
        self._turn = threading.Lock()

    def receive(self) -> Any:
        """Gives None once Node has gone."""
        line = self._input.readline()
        return json.loads(line) if line else None

    def send(self, kind: str, **fields: object) -> None:
        # The first line end cuts off a message that a killed fork left unfinished.
        data = memoryview(f"\n{json.dumps({'kind': kind, **fields})}\n".encode())
        while data:
            data = data[os.write(_SOCKET, data) :]

    def ask(self, name: str, *args: object) -> Any:
        with self._turn:
            self.send("query", name=name, args=args)
            answer = self.receive()
        if "error" in answer:
            raise Refusal(**answer["error"])
        return answer.get("value")


class LogHandler(logging.Handler):
    """Writes to standard output, so that `logging` and `print` stay in order."""

    def __init__(self, marker: str) -> None:
        super().__init__()
        self._marker = marker
        # The task may replace sys.stdout.
        self._output = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            names = ("debug", "debug", "info", "warn", "error")
            self.write(names[min(record.levelno // 10, 4)], self.format(record))
        except Exception:
            self.handleError(record)

    def write(self, level: str, text: str) -> None:
        for line in text.split("\n"):
            self._output.write(f"{self._marker}{level} {line}\n")
            self._output.flush()
