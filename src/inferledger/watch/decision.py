"""When a trigger starts a round that is due: at once, or after a wait that grows with each attempt."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile
from typing import Literal, NamedTuple

from inferledger.build.due import Cause, Due
from inferledger.build.settings import Settings
from inferledger.build.survey import SourceState
from inferledger.build.versions import rows_version
from inferledger.urls import redact
from inferledger.watch.policy import Policy


class Attempt(NamedTuple):
    goal: str | None
    """None for a run that someone started by hand."""
    state: Literal["running", "succeeded", "failed"]
    since: datetime


class Decision(NamedTuple):
    state: Literal["current", "behind", "held", "failed"]
    reason: str
    build: bool = False


def goal_of(source: SourceState, settings: Settings, policy: Policy) -> str:
    """A name for all that a run is to bring about. If any of it changes, earlier attempts no longer count."""
    switches = (settings.permalink_base, settings.keep_sources, settings.allow_shrink)
    # Of a warehouse's address only a URL is kept, since any other form may hold a password anywhere.
    warehouse = redact(policy.warehouse) if "://" in policy.warehouse else bool(policy.warehouse)
    places = (redact(settings.out), warehouse, policy.schema)
    facts = (source.commit, source.files_digest, rows_version(), switches, places)
    return hashlib.sha256(ascii((*facts, *source.cohorts.items())).encode()).hexdigest()[:16]


def decide(due: Due, goal: str, attempts: Sequence[Attempt], policy: Policy, now: datetime) -> Decision:
    """``attempts`` are the round's runs, which have all ended, newest first."""
    triggered = (attempt for attempt in attempts if attempt.goal)
    alike = list(takewhile(lambda attempt: attempt.goal == goal, triggered))
    is_set_by_hand = bool(alike) and attempts[0].goal is None and attempts[0].state == "succeeded"
    if due.cause is Cause.MOVED and is_set_by_hand:
        return Decision("held", "a run by hand published another commit, which stays until the source changes")

    failed = list(takewhile(lambda attempt: attempt.state == "failed", alike))
    state: Literal["failed", "behind"] = "failed" if failed or due.cause is Cause.FAILED else "behind"
    # Files that the source lacks may never come, so after the first repeat such runs wait as failed ones do.
    fruitless = len(alike) - 1 if due.cause is Cause.INCOMPLETE and not failed else len(failed)
    if fruitless <= 0:
        return Decision(state, due.reason, build=True)
    next_start = alike[0].since + policy.wait_after(fruitless)
    when = "starts now" if now >= next_start else f"waits until {clock(next_start)}"
    return Decision(state, f"{due.reason.rstrip('.')}; attempt {fruitless + 1} {when}", build=now >= next_start)


def clock(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"
