import polars as pl
import pytest
from pytest import approx

from inferledger.derived import derived_tables
from inferledger.release.parquet import to_parquet
from inferledger.schema import DERIVED_TABLES

B200 = "NVIDIA B200-SXM-180GB"
OTHER_POWER_MODES = {
    "MaxQ": {"system": "b_MaxQ"},
    "a limit in the notes": {"hw_notes": "With 15W Accelerator TDP constraints"},
    "a limit in the id": {"system": "b_Power_Cap_500W"},
    "a limit in the accelerator's name": {"accelerator": "NVIDIA H200-SXM-141GB (Power Cap 500 W)"},
}
UNFAIR = {
    "another submitter": {"system": "Other/b"},
    "another accelerator": {"accelerator": B200},
    "another scenario": {"scenario": "Server"},
    "another division": {"division": "open"},
    **OTHER_POWER_MODES,
    "an invalid run": {"run": {"valid": False}},
    "absent from the table": {"listed": 0},
    "differing from the table": {"listed": 2},
}


def add_second(rounds, change, **usual):
    rounds.add(**{"system": "b", "rate": 150} | usual | change)
    if "listed" in change:
        rounds.add("Else/c", 1, model="resnet50")
        rounds.add_official_table()


def test_longer_answers_swap_the_token_ranks(rounds):
    rounds.add("a", 104, length=270)
    rounds.add("b", 100, length=300)
    rounds.add("c", 20, 1, length=280)
    rounds.add("d", 1, 0, accelerator="N/A", length=290)
    assert rounds.rows("rankings", "samples_rank", "tokens_rank", "ranks_differ", "ranked_runs", "length_ratio") == [
        (2, 3, True, 3, approx(270 / 285)),
        (3, 2, True, 3, approx(300 / 285)),
        (1, 1, False, 3, approx(280 / 285)),
    ]


def test_a_run_is_ranked_once_even_where_its_primary_row_is_left_out(rounds):
    looser = rounds.add("a", 100, log=7)
    rounds.add("a", 100, log=7, model="llama2-70b-99.9", listed=0)
    rounds.add("b", 90, log=8)
    stricter = rounds.add("b", 90, log=8, model="llama2-70b-99.9")
    rounds.add_official_table()
    assert rounds.rows("rankings", "result_id", "samples_rank") == [(looser, 1), (stricter, 2)]


def test_ranks_restart_in_each_round_and_lane_and_ties_share_one(rounds):
    rounds.add("a", 5, round="v5.1")
    rounds.add("a", 0.3, 3)
    rounds.add("b", 0.1, 1)
    rounds.add("c", 0.05, 1)
    rounds.add("d", 9, model="resnet50")
    assert rounds.rows("rankings", "samples_rank", "tokens_rank") == [(1, 1), (1, 1), (1, 1), (3, 3), (1, None)]


def test_preview_takes_no_available_rank(rounds):
    rounds.add("a", 200, status="preview")
    rounds.add("b", 100)
    assert rounds.rows("rankings", "samples_rank", "available_rank") == [(1, None), (2, 1)]


def test_scaling_takes_the_best_of_each_size_against_the_smallest_and_the_next(rounds):
    one = rounds.add("a", 10, 1, length=300)
    eight = rounds.add("b", 76, length=270)
    rounds.add("b_wordy", 75, length=320)
    rack = rounds.add("c", 608, nodes=8, length=300, framework="Pretend 2.0")
    columns = "result_id", "base_result_id", "base_is_smallest", "samples_efficiency", "tokens_efficiency"
    assert rounds.rows("scaling", *columns, "software_changed") == [
        (eight, one, True, approx(0.95), approx(0.855), False),
        (rack, one, True, approx(0.95), approx(0.95), True),
        (rack, eight, False, approx(1), approx(300 / 270), True),
    ]


SCALING_UNFAIR = UNFAIR | {
    "another precision": {"precision": "fp4"},
    "preview": {"status": "preview"},
    "another round": {"round": "v5.1"},
    "the same size": {"count": 8},
    "the same log": {"rate": 80, "log": 7},
}


@pytest.mark.parametrize("change", [{}, *SCALING_UNFAIR.values()], ids=["fair", *SCALING_UNFAIR])
def test_scaling_needs_a_fair_pair(rounds, change):
    rounds.add("a", 80, log=7)
    add_second(rounds, change, count=16)
    assert len(rounds.rows("scaling", "result_id")) == (0 if change else 1)


PROGRESS_UNFAIR = UNFAIR | {"another count": {"count": 4}, "the same log": {"rate": 80, "log": 7}}


@pytest.mark.parametrize("change", [{}, *PROGRESS_UNFAIR.values()], ids=["fair", *PROGRESS_UNFAIR])
def test_progress_needs_a_fair_pair(rounds, change):
    rounds.add("a", 80, log=7, round="v5.1")
    add_second(rounds, change)
    assert len(rounds.rows("progress", "result_id")) == (0 if change else 1)


@pytest.mark.parametrize(
    "both",
    [
        {"model": "resnet50", "logged": "SingleStream"},
        {"accelerator": "N/A", "count": 0},
        {"accelerator": "NVIDIA A30 (1x1g.6gb MIG)"},
        {"accelerator": f"{B200} + AMD Instinct MI350X"},
    ],
    ids=["derived", "CPU-only", "MIG", "mixed"],
)
def test_some_results_are_never_paired(rounds, both):
    rounds.add("a", 80, round="v5.1", **both)
    rounds.add("a", 90, **both)
    rounds.add("b", 170, nodes=2, **both)
    assert rounds.rows("scaling", "result_id") == rounds.rows("progress", "result_id") == []


def test_other_latency_limits_make_no_pair(rounds):
    rounds.add("a", 80, scenario="Server", division="open")
    rounds.add("b", 170, 16, scenario="Server", division="open", run={"limits_ms": (9000, 900)})
    assert rounds.rows("scaling", "result_id") == []


def test_progress_says_what_changed_since_the_last_round_that_has_the_system(rounds):
    first = rounds.add("DellEMC/a", 80, round="v4.1", length=300, host_processor_model_name="Xeon")
    rounds.add("DellEMC/slower", 70, round="v4.1")
    rounds.add("Other/a", 1, round="v5.0")
    second = rounds.add("Dell/b", 100, round="v5.1", length=270, precision="fp4", host_processor_model_name="EPYC")
    third = rounds.add("Dell/b", 110, length=270, precision="UNSET", framework="Pretend 2.0")
    assert rounds.rows("progress", "base_result_id", "result_id", "samples_change", "tokens_change") == [
        (first, second, approx(0.25), approx(0.125)),
        (second, third, approx(0.1), approx(0.1)),
    ]
    assert rounds.rows("progress", "base_round", "software_changed", "precision_changed", "host_changed") == [
        ("v4.1", False, True, True),
        ("v5.1", True, None, None),
    ]


def test_progress_in_latency_takes_the_quickest_run(rounds):
    for system, name, latency in (("a", "v5.1", 4), ("a", "v6.0", 3), ("b", "v6.0", 2)):
        rounds.add(system, 1, round=name, model="resnet50", scenario="SingleStream", run={"latency_ms": latency})
    assert rounds.rows("progress", "system_id", "score_change", "higher_is_better") == [("b", approx(-0.5), False)]


def test_progress_crosses_neither_a_new_score_nor_a_new_data_set(rounds):
    for name in ("v1.0", "v2.0", "v4.1"):
        rounds.add("a", 80, round=name, model="3d-unet-99")
        rounds.add("a", 80, round=name, model="resnet50", scenario="Server")
    assert rounds.rows("progress", "benchmark_family", "base_round", "round") == [
        ("resnet", "v1.0", "v2.0"),
        ("3d-unet", "v2.0", "v4.1"),
    ]


@pytest.mark.parametrize(("length", "ratio"), [(63.5, approx(1.25)), (75, None)])
def test_whisper_tokens_are_compared_only_where_counted_alike(rounds, length, ratio):
    rounds.add("a", 80, round="v5.1", model="whisper", length=63.5)
    rounds.add("a", 100, model="whisper", length=length)
    rounds.add("b", 10, 1, model="whisper", length=63.5)
    changes = rounds.rows("progress", pl.col("samples_change", "tokens_change", "score_change") + 1)
    assert changes == [(approx(1.25), ratio, ratio)]
    assert rounds.rows("scaling", "samples_efficiency", "tokens_efficiency") == [(approx(1.25), ratio)]


VERDICT = "came_back", "on_time", "matched_by", "followup_system_key"


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ({"system": "soon"}, (True, True, "system_id", "v6.0/closed/Acme/soon")),
        ({}, (True, True, "accelerator_and_count", "v6.0/closed/Acme/b")),
        ({"round": "v6.1"}, (True, None, "accelerator_and_count", "v6.1/closed/Acme/b")),
        ({"round": "v6.1", "count": 4}, (None, None, None, None)),
        ({"round": "v5.0"}, (None, None, None, None)),
        ({"system": "soon", "accelerator": B200}, (False, False, None, None)),
        *(
            (change, (False, False, None, None))
            for change in [{"status": "rdi"}, {"count": 4}, *UNFAIR.values()]
            if "scenario" not in change and change not in OTHER_POWER_MODES.values()
        ),
    ],
)
def test_whether_a_preview_came_back(rounds, later, verdict):
    rounds.add("soon", 100, round="v5.1", status="preview")
    add_second(rounds, later)
    assert rounds.rows("preview_followups", *VERDICT) == [verdict]


def test_a_late_return_is_not_on_time(rounds):
    rounds.add("soon", 100, round="v5.0", status="preview")
    rounds.add("soon", 100, round="v5.1", status="preview")
    rounds.add("soon", 100)
    assert rounds.rows("preview_followups", "due_round", "came_back", "on_time") == [
        ("v5.1", True, False),
        ("v6.0", True, True),
    ]


def test_a_followup_prefers_the_same_id_and_pairs_runs_within_a_lane(rounds):
    rounds.add("soon", 100, round="v5.1", status="preview")
    rounds.add("soon", 90, round="v5.1", status="preview", scenario="Server")
    rounds.add("another", 500)
    back = rounds.add("soon", 97)
    assert rounds.rows("preview_followups", "came_back", "followup_result_id", "score_change") == [
        (True, back, approx(-0.03)),
        (True, None, None),
    ]


@pytest.mark.parametrize(("processor", "matched_by"), [("Xeon 1", "host_processor"), ("Xeon 2", None)])
def test_a_cpu_only_preview_is_matched_by_its_processor(rounds, processor, matched_by):
    rounds.add("soon", 9, 0, accelerator="N/A", round="v5.1", status="preview", host_processor_model_name="Xeon 1")
    rounds.add("b", 9, 0, accelerator="N/A", host_processor_model_name=processor)
    assert rounds.rows("preview_followups", "matched_by") == [(matched_by,)]


def test_row_order_changes_no_byte(rounds):
    for name, status in (("v5.1", "preview"), ("v6.0", "available")):
        for index in range(9):
            rounds.add(f"{status}{index}", 100, 2 ** (index % 3), round=name, status=status)
    inputs = rounds.inputs()

    def published(seed):
        tables = derived_tables({n: frame.sample(fraction=1, shuffle=True, seed=seed) for n, frame in inputs.items()})
        assert all(frame.height for frame in tables.values())
        return tuple(to_parquet(table, tables[table.name]) for table in DERIVED_TABLES)

    assert len({published(seed) for seed in range(5)}) == 1
