"""Turns an exception into the fields of Millrace's error, and a traceback for the log."""

from __future__ import annotations

import os
import re
import sys
import traceback
from typing import Any

from .link import Refusal

_OWN_FOLDER = os.path.dirname(os.path.dirname(__file__)) + "/"


def describe(error: BaseException, copy: str) -> dict[str, Any]:
    """`copy` is the folder of the version's files, which are shown under their own paths."""
    report = traceback.TracebackException.from_exception(error)
    frames = [one for one in report.stack if not one.filename.startswith((_OWN_FOLDER, "<frozen"))]
    report.stack = traceback.StackSummary.from_list(frames)
    places = [(frame.name, frame.filename, frame.lineno) for frame in reversed(frames)]
    if isinstance(error, SyntaxError) and error.filename:
        places.insert(0, ("<module>", error.filename, error.lineno))
    refusal = error if isinstance(error, Refusal) else _classify(error)
    return {
        "code": refusal.code,
        "message": refusal.message.replace(copy, ""),
        "remedy": refusal.remedy,
        "retryable": refusal.retryable,
        "frames": [
            f"    at {name} ({file.removeprefix(copy)}:{line}:1)"
            for name, file, line in places
            if file.startswith(copy)
        ],
        "traceback": ""
        if error is refusal
        else "".join(report.format()).replace(copy, "").rstrip(),
    }


def _classify(error: BaseException) -> Refusal:
    try:
        message = re.sub(r": $", "", f"{type(error).__name__}: {error}")
    except Exception:
        message = type(error).__name__
    if isinstance(error, ModuleNotFoundError):
        package = (error.name or "NAME").split(".")[0]
        return Refusal(
            "python/import-missing",
            message,
            f"Install its package, as in: {sys.executable} -m pip install {package}. "
            "If it is a file of your own, list it in the operator's `include`.",
        )
    if isinstance(error, SyntaxError) and (error.filename or "").endswith(".py"):
        return Refusal("python/syntax", message, "Correct the code there.")
    remedy = "Mend the cause that the traceback points to, then run the task again."
    return Refusal("python/raised", message, remedy, retryable=True)
