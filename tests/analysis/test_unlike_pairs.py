"""Pairs that look fair and are not, and returns that don't look like one."""

import pytest

STATION, SERVER = "DGX Station A100 (4x A100, MaxQ)", "DGX A100 (8x A100, MaxQ)"


@pytest.mark.parametrize(("smaller", "pairs"), [(STATION, 0), ("DGX-A100 (4x A100, MaxQ)", 1)])
def test_maxq_scales_only_within_one_machine(rounds, smaller, pairs):
    rounds.add("small", 40, 4, system_name=smaller)
    rounds.add("large", 90, 8, system_name=SERVER)
    assert len(rounds.rows("scaling", "result_id")) == pairs


@pytest.mark.parametrize(("later", "pairs"), [("XR4520c (MaxQ)", 0), ("XR12 (MaxQ, TensorRT)", 1)])
def test_maxq_progresses_only_within_one_machine(rounds, later, pairs):
    rounds.add("old", 40, round="v5.1", system_name="XR12 (MaxQ)")
    rounds.add("new", 50, system_name=later)
    assert len(rounds.rows("progress", "result_id")) == pairs


@pytest.mark.parametrize(
    ("preview", "later", "came_back"),
    [
        ({"division": "open"}, {}, True),
        ({"hw_notes": "MaxQ"}, {}, True),
        ({}, {"accelerator": "NVIDIA H200-SXM-141GB (500W)"}, True),
        ({}, {"division": "open"}, False),
    ],
)
def test_a_return_on_other_terms_has_no_score(rounds, preview, later, came_back):
    rounds.add("early", 40, round="v5.1", status="preview", **preview)
    rounds.add("late", 50, **later)
    assert rounds.rows("preview_followups", "came_back", "followup_score") == [(came_back, None)]


def test_a_return_that_compares_is_preferred(rounds):
    rounds.add("box", 40, round="v5.1", status="preview", division="open")
    rounds.add("box", 50)
    rounds.add("other", 60, division="open")
    assert rounds.rows("preview_followups", "followup_system_key") == [("v6.0/open/Acme/other",)]


def test_progress_names_the_rules_on_sorting_and_on_short_answers(rounds):
    for name in ("v4.1", "v5.0", "v5.1"):
        rounds.add("box", 40, round=name)
    changes = dict(rounds.rows("progress", "round", "rule_changes"))
    assert "sorted" in changes["v5.0"] and "shorter" not in changes["v5.0"]
    assert "shorter" in changes["v5.1"] and "sorted" not in changes["v5.1"]
