from datetime import UTC, datetime, timedelta

import pytest

from inferledger.build.due import Cause, Due
from inferledger.build.settings import Settings
from inferledger.build.survey import SourceState
from inferledger.catalog.rounds import known_rounds
from inferledger.watch.decision import Attempt, decide, goal_of
from inferledger.watch.hold import is_new
from inferledger.watch.policy import Policy

NOW = datetime(2026, 5, 1, tzinfo=UTC)
HEAD = SourceState("a" * 40)
FAILED, BEHIND, MOVED, INCOMPLETE = Cause.FAILED, Cause.BEHIND, Cause.MOVED, Cause.INCOMPLETE


def tried(state, minutes_ago, goal="this"):
    return Attempt(goal, state, NOW - timedelta(minutes=minutes_ago))


@pytest.mark.parametrize(
    ("attempts", "cause", "build"),
    [
        pytest.param([], BEHIND, True, id="never tried"),
        pytest.param([tried("succeeded", 1, "older")], MOVED, True, id="moved"),
        pytest.param([tried("succeeded", 1, "other"), tried("succeeded", 2)], MOVED, True, id="moved back"),
        pytest.param([tried("succeeded", 1, None), tried("succeeded", 2)], MOVED, False, id="set by hand since"),
        pytest.param([tried("succeeded", 1, None), tried("failed", 20)], MOVED, False, id="rolled back by hand"),
        pytest.param([tried("failed", 1, None), tried("succeeded", 2)], FAILED, True, id="failed by hand since"),
        pytest.param([tried("failed", 1, "older")], FAILED, True, id="a new commit doesn't wait"),
        pytest.param([tried("failed", 9)], FAILED, False, id="too soon for the second"),
        pytest.param([tried("failed", 10)], FAILED, True, id="second"),
        pytest.param([tried("failed", 19), tried("failed", 40)], FAILED, False, id="too soon for the third"),
        pytest.param([tried("failed", 20), tried("failed", 40)], FAILED, True, id="third"),
        pytest.param([tried("failed", 719)] * 20, FAILED, False, id="within the longest wait"),
        pytest.param([tried("failed", 720)] * 20, FAILED, True, id="never gives up"),
        pytest.param([tried("succeeded", 1)] * 3, BEHIND, True, id="the dataset lost it"),
        pytest.param([tried("succeeded", 9)] * 2, INCOMPLETE, False, id="too soon to ask for files again"),
        pytest.param([tried("succeeded", 720)] * 20, INCOMPLETE, True, id="never stops asking"),
    ],
)
def test_when_a_round_that_is_due_is_started(attempts, cause, build):
    assert decide(Due(cause, "why"), "this", attempts, Policy(), NOW).build is build


def test_which_rounds_are_new():
    *_, earlier, newest = known_rounds()
    assert is_new("v99.0", [])
    assert is_new(newest, [earlier])
    assert not is_new(newest, [])
    assert not is_new(earlier, [newest])


def test_a_goal_follows_what_a_run_does_but_not_passwords():
    policy = Policy(warehouse="postgresql://u:one@db/a")
    goal = goal_of(HEAD, Settings(), policy)
    assert goal == goal_of(HEAD, Settings(source="https://token@host/b"), Policy(warehouse="postgresql://u:two@db/a"))
    assert goal != goal_of(HEAD, Settings(), Policy(warehouse="postgresql://u:one@db/b"))
    assert goal != goal_of(HEAD, Settings(allow_shrink=True), policy)
    assert goal != goal_of(SourceState("b" * 40), Settings(), policy)
