"""A task that defers itself or asks a person becomes a wait, and resumes where it said."""

from __future__ import annotations

import json

from . import approvals, internals
from .link import Json, Link
from .values import decode, encode, now_ms, to_ms


def begin(ending: Json, told: dict[str, Json]) -> Json:
    """Gives the outcome for the SDK's last word. What the wait stores is all that a resume needs."""
    plan = dict(method=ending["next_method"], kwargs=ending["next_kwargs"])
    timeout = ending.get("trigger_timeout") or ending.get("timeout")
    plan["endsAt"] = timeout and now_ms() + internals.milliseconds(timeout)
    classpath: str = ending.get("classpath", "")
    if ending["type"] == "AwaitInputTask" or classpath.endswith(".HITLTrigger"):
        plan["asked"] = told["CreateHITLDetailPayload"]
        # Before 3.3 the time to answer is an argument of the trigger, which is never run here.
        if classpath:
            end = internals.deserialize(ending["trigger_kwargs"]).get("timeout_datetime")
            plan["endsAt"] = end and to_ms(end)
    else:
        plan["trigger"] = dict(classpath=classpath, kwargs=ending["trigger_kwargs"])
    return _outcome(plan)


def plan_in(data: str) -> Json:
    plan: Json = json.loads(decode(data))
    return plan


def _outcome(plan: Json) -> Json:
    outcome = dict(
        kind="wait",
        timeoutMs=plan["endsAt"] and max(0, plan["endsAt"] - now_ms()),
        data=encode(json.dumps(plan, default=str)),
    )
    if "asked" in plan:
        return outcome | dict(question=approvals.question_of(plan["asked"]))
    return outcome | dict(hasTrigger=True)


def resume(link: Link, try_number: int) -> tuple[Json | None, Json]:
    """Gives the outcome if the try must go on waiting, and otherwise where the SDK resumes it."""
    last = link.ask("lastWait")
    if not last or last["tryNumber"] != try_number:
        return None, {}
    plan, wake = plan_in(last["data"]), last["wake"]
    if not wake and not last["isOver"]:
        # The runner that ran its trigger has gone, and this one takes over.
        return _outcome(plan), {}

    if "asked" in plan:
        fired = dict(event=internals.serialize(approvals.event_of(plan["asked"], wake)))
    elif not wake:
        fired = dict(failure="Trigger timeout")
    elif wake["isRejected"]:
        fired = dict(failure=wake["comment"])
    else:
        fired = json.loads(decode(wake["value"]))
    return None, internals.resume_point(plan["method"], plan["kwargs"], fired)
