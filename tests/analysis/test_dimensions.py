from datetime import UTC, datetime

import pytest

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.catalog.loader import load
from inferledger.catalog.processors import processor_key
from inferledger.catalog.round_history import rule_changes
from inferledger.catalog.rounds import known_rounds
from inferledger.catalog.tasks import tasks
from inferledger.derived import derived_tables
from inferledger.derived.lanes import model_and_tier
from inferledger.schema import DIMENSION_TABLES, SCENARIOS


def test_each_dimension_has_the_values_that_results_name(rounds):
    rounds.add("a", 80, round="v5.1")
    rounds.add("Dell_MangoBoost/b", 80, accelerator="Unheard Of 9", model="unheard-of")
    rounds.add("cpu", 80, 0, accelerator="N/A", model="resnet50", division="open")
    inputs = rounds.inputs()
    tables = derived_tables(inputs)
    for table in DIMENSION_TABLES:
        (key,) = table.key
        assert tables[table.name][key].to_list() == sorted(inputs["results"][key].drop_nulls().unique())


def test_a_round_has_a_day_only_with_a_source(rounds):
    rounds.add("a", 80)
    rounds.add("a", 80, round="v9.0")
    known, unknown = rounds.rows("rounds", "published_on", "published_source")
    assert known[0] == datetime(2026, 4, 1, tzinfo=UTC) and known[1].startswith("https://")
    assert unknown == (None, None)


def test_a_round_lists_its_rule_changes(rounds):
    rounds.add("a", 80, round="v1.0", model="resnet50")
    ((changes,),) = rounds.rows("rounds", "rule_changes")
    assert "from 60 s to 600 s" in changes and "ECC" in changes


def test_a_benchmark_names_its_task_model_data_and_rounds(rounds):
    rounds.add("a", 80, round="v4.1")
    rounds.add("a", 80)
    columns = "reference_model", "data_set", "reference_tokens_per_sample", "introduced_in", "first_round", "last_round"
    assert rounds.rows("benchmarks", *columns) == [("Llama 2 70B", "OpenOrca", 294.45, "v4.0", "v4.1", "v6.0")]


@pytest.mark.parametrize(
    ("entry", "title"),
    [
        ({"scenario": "Server"}, "Llama 2 70B (99% tier), Server, closed division, completed tokens/s"),
        ({"model": "resnet50", "division": "open"}, "ResNet-50 v1.5, Offline, open division, samples/s"),
        (
            {"model": "mobilenet-v3", "division": "open", "scenario": "SingleStream"},
            "mobilenet-v3 (resnet task), SingleStream, open division, estimated p90 latency in ms",
        ),
        ({"model": "unheard-of"}, "unheard-of, Offline, closed division, samples/s"),
    ],
)
def test_a_lanes_title_names_the_model_that_ran(rounds, entry, title):
    rounds.add("a", 80, **entry)
    assert rounds.rows("lanes", "title") == [(title,)]


def test_a_lane_names_each_tier_that_it_merges(rounds):
    rounds.add("a", 80)
    rounds.add("a", 80, model="llama2-70b-99.9")
    assert rounds.rows("lanes", "accuracy_tiers", "title") == [
        ("99,99.9", "Llama 2 70B (99% and 99.9% tiers), Offline, closed division, tokens/s")
    ]


def test_a_variant_is_named_in_place_of_its_directory(rounds):
    rounds.add("a", 80, division="open")
    (result,) = rounds.inputs()["results"].to_dicts()
    assert model_and_tier(result) == "Llama 2 70B (99% tier)"
    assert model_and_tier(result | {"model_variant": "Tiny-1B"}) == "Tiny-1B (llama2-70b task, 99% tier)"


def test_a_joint_submitter_leads_to_its_members(rounds):
    rounds.add("Dell_MangoBoost/a", 80)
    rounds.add("Dell/a", 80)
    rounds.add("DellEMC/a", 80, round="v5.1")
    assert rounds.rows("organizations", "organization", "is_joint", "members", "submitters") == [
        ("Dell", False, "Dell", "Dell,DellEMC"),
        ("Dell + MangoBoost", True, "Dell,MangoBoost", "Dell_MangoBoost"),
    ]


def test_an_accelerator_has_its_catalog_facts(rounds):
    rounds.add("a", 80)
    rounds.add("b", 80)
    columns = "accelerator_vendor", "accelerator_model", "accelerator_memory_gb", "system_count"
    assert rounds.rows("accelerators", *columns) == [("NVIDIA", "H200", 141, 2)]


def test_the_catalog_files_name_the_same_benchmarks():
    families = load("benchmarks.toml", dict[str, dict])
    assert tasks().keys() == families.keys()
    for family, task in tasks().items():
        first_round = families[family].get("since", "v0.5")
        assert {benchmark_for(first_round, name).family for name in task.directories} <= {family}
    for rule in rule_changes():
        assert rule.since in known_rounds()
        assert set(rule.families) <= families.keys() and set(rule.scenarios) <= set(SCENARIOS)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("12-core ARM Cortex-A78 CPU", "12-core ARM Cortex-A78AE CPU", True),
        ("Intel(R) Xeon(R) Platinum 8380 CPU @ 2.30GHz", "intel xeon 8380", True),
        ("2x AMD EPYC 7742 64-Core Processor", "AMD EPYC 7742", True),
        ("Intel Xeon Platinum 8380", "Intel Xeon Platinum 8380H", False),
        ("AMD EPYC 9684X", "AMD EPYC 9654", False),
        ("Apple M1", "Apple M1 Pro", False),
        ("NVIDIA Grace CPU", "Grace", True),
    ],
)
def test_a_processor_is_known_however_it_is_spelled(one, other, is_same):
    assert (processor_key(one) == processor_key(other)) is is_same
