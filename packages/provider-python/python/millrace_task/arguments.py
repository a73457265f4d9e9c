"""Fits a task's inputs to the parameters of its function."""

from __future__ import annotations

import inspect
import sys
import typing
from collections import abc
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Callable

from .link import Refusal


def bind(function: Callable[..., Any], inputs: dict[str, Any], ctx: object) -> dict[str, Any]:
    signature = inspect.signature(function)
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    arguments = dict(inputs)
    for name, parameter in signature.parameters.items():
        if name in inputs:
            try:
                arguments[name] = _convert(inputs[name], parameter.annotation, namespace)
            except (ValueError, ArithmeticError):
                raise _unfit(f'The input "{name}" does not fit `{parameter}`.') from None
        elif name == "ctx":
            arguments[name] = ctx
    try:
        signature.bind(**arguments)
    except TypeError as error:
        taken, given = (", ".join(names) or "nothing" for names in (signature.parameters, inputs))
        raise _unfit(f"The function takes {taken} and was given {given}: {error}.") from None
    return arguments


def _unfit(message: str) -> Refusal:
    return Refusal("python/bad-arguments", message, "Make the task's inputs match the parameters.")


def _convert(value: Any, hint: Any, namespace: dict[str, Any]) -> Any:
    """TypeScript holds decimals and days as text, so only an annotation can tell them from text."""
    hint = _evaluate(hint, namespace)
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return _convert(value, members[0], namespace)
    if origin is typing.Union or type(hint).__name__ == "UnionType":
        others = [member for member in members if member is not type(None)]
        return _convert(value, others[0], namespace) if len(others) == 1 else value

    if isinstance(value, list) and members and origin in (list, tuple, abc.Sequence, abc.Iterable):
        is_fixed = origin is tuple and len(members) == len(value) and members[-1] is not ...
        hints = members if is_fixed else members[:1] * len(value)
        items = [_convert(item, one, namespace) for item, one in zip(value, hints)]
        return tuple(items) if origin is tuple else items
    if isinstance(value, set) and members:
        return {_convert(item, members[0], namespace) for item in value}
    if isinstance(value, dict) and len(members) == 2:
        return {
            _convert(key, members[0], namespace): _convert(item, members[1], namespace)
            for key, item in value.items()
        }
    if isinstance(value, dict) and hasattr(hint, "__total__"):
        fields = hint.__annotations__
        own = vars(inspect.getmodule(hint))
        return {key: _convert(item, fields.get(key), own) for key, item in value.items()}

    if hint is Decimal and type(value) in (str, int, float):
        return Decimal(str(value))
    if hint is date and isinstance(value, str):
        return date.fromisoformat(value)
    if hint is datetime and isinstance(value, str):
        return datetime.fromisoformat(value.replace("Z", "+00:00"))
    if hint is float and type(value) is int:
        return float(value)
    if isinstance(value, str) and "pathlib" in sys.modules and hint is sys.modules["pathlib"].Path:
        return hint(value)
    return value


def _evaluate(hint: Any, namespace: dict[str, Any]) -> Any:
    """Annotations may be text, and may name what only a type checker imports."""
    text = getattr(hint, "__forward_arg__", hint)
    if not isinstance(text, str):
        return hint
    try:
        # Python 3.9 cannot evaluate `X | None`.
        return eval(text.removesuffix(" | None"), namespace)
    except Exception:
        return None
