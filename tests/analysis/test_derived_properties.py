"""What holds of the derived tables, whatever the rounds hold. Each row is compared with the results that it names."""

import os
from collections import defaultdict

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inferledger.derived import derived_tables
from inferledger.schema import DERIVED_TABLES, DIMENSION_TABLES, RESULTS

EXAMPLES = int(os.environ.get("INFERLEDGER_TEST_EXAMPLES", "3"))
SAMPLES, TOKENS = "samples_per_second_per_accelerator", "tokens_per_second_per_accelerator"
COPIED_BY_DIMENSIONS = ("round_order", "division", "score_unit", "score_statistic", "higher_is_better", "scenario")


def fill(rounds, random):
    """Few choices of each kind, so that many runs pair or tie. The rates span nine orders of magnitude."""
    for number in range(120):
        owner, count = random.choice(["Acme", "Other"]), random.choice([1, 8])
        status, mode = random.choice(["available", "available", "preview"]), random.choice(["", "", "_MaxQ"])
        rounds.add(
            f"{owner}/box{count}{status}{number % 2}{mode}",
            random.choice([0.0003, 100_000, 8, 64, random.uniform(1, 1000)]),
            count,
            round=random.choice(["v5.0", "v5.1", "v6.0"]),
            model=random.choice(["llama2-70b-99", "llama2-70b-99.9", "resnet50"]),
            precision=random.choice(["fp8", "fp8", "fp4"]),
            status=status,
            log=random.choice([None, None, 900]),
            listed=random.choice([1, 1, 1, 1, 0, 2]),
            run={"valid": random.random() < 0.9},
        )
    rounds.add_official_table()


def shared(one, other, *names):
    return all(one[name] == other[name] for name in names)


def caveats(*rows):
    return sorted({code for row in rows if row["caveats"] for code in row["caveats"].split(",")})


def assert_repeats(row, result, prefix=""):
    """The row has the result's own values, and the result is one that counts."""
    for name in RESULTS.column_names:
        if prefix + name in row and name not in ("caveats", "power_mode"):
            assert row[prefix + name] == result[name], name
    assert result["is_valid"] and result["official_status"] in ("matches", "no_table")


def assert_ratio(value, later, earlier, name, less=0):
    """Only a figure in tokens may be withheld."""
    in_tokens = name.startswith("tokens") or (name == "score" and later["score_unit"] == "tokens/s")
    if later[name] is None or earlier[name] is None:
        assert value is None
    elif value is not None or not in_tokens:
        assert value == pytest.approx(later[name] / earlier[name] - less, rel=1e-9, abs=1e-12)


def assert_ranks_follow_rates(rankings, results):
    rates = {
        "samples_rank": lambda result: result[SAMPLES],
        "tokens_rank": lambda result: result[TOKENS] if result["token_basis"] in ("counted", "constant") else None,
        "available_rank": lambda result: result[SAMPLES] if result["availability"] == "available" else None,
    }
    lanes = defaultdict(list)
    for row in rankings:
        result = results[row["result_id"]]
        assert_repeats(row, result)
        assert caveats(row) == caveats(result)
        lanes[row["round"], row["lane_id"]].append((row, result))
    for lane in lanes.values():
        assert len({result["run_id"] for _, result in lane}) == len(lane)
        for column, rate_of in rates.items():
            rounded = [rate_of(result) and float(f"{rate_of(result):.12g}") for _, result in lane]
            best_first = sorted(filter(None, rounded), reverse=True)
            assert [row[column] for row, _ in lane] == [rate and best_first.index(rate) + 1 for rate in rounded]


def fair_pairs(rows, results):
    for row in rows:
        result, base = results[row["result_id"]], results[row["base_result_id"]]
        assert_repeats(row, result)
        assert_repeats(row, base, "base_")
        assert caveats(row) == caveats(result, base)
        assert row["power_mode"] == result["system_power_mode"] == base["system_power_mode"]
        assert result["run_id"] != base["run_id"]
        assert result["derived_from_scenario"] is None and base["derived_from_scenario"] is None
        yield row, result, base


def assert_scaling_is_fair(scaling, results):
    for row, result, base in fair_pairs(scaling, results):
        assert shared(result, base, "round", "lane_id", "submitter", "accelerator", "precision", "availability")
        assert result["accelerator_count"] > base["accelerator_count"]
        assert_ratio(row["samples_efficiency"], result, base, SAMPLES)
        assert_ratio(row["tokens_efficiency"], result, base, TOKENS)


def assert_progress_is_fair(progress, results):
    for row, result, base in fair_pairs(progress, results):
        assert shared(result, base, "lane_id", "organization", "accelerator", "accelerator_count")
        assert result["round_order"] > base["round_order"]
        assert_ratio(row["score_change"], result, base, "score", less=1)
        assert_ratio(row["samples_change"], result, base, "samples_per_second", less=1)
        assert_ratio(row["tokens_change"], result, base, "tokens_per_second", less=1)


def assert_followups_are_later_and_available(followups, results):
    for row in followups:
        preview, later = results[row["result_id"]], results.get(row["followup_result_id"])
        assert_repeats(row, preview)
        assert preview["availability"] == "preview"
        assert bool(row["came_back"]) == (row["matched_by"] is not None) == (row["followup_round"] is not None)
        if later is None:
            assert (caveats(row), row["score_change"], row["samples_change"]) == (caveats(preview), None, None)
            continue
        assert_repeats(row, later, "followup_")
        assert caveats(row) == caveats(preview, later)
        assert shared(preview, later, "lane_id", "organization")
        assert later["availability"] == "available" and later["round_order"] > preview["round_order"]
        assert_ratio(row["score_change"], later, preview, "score", less=1)
        assert_ratio(row["samples_change"], later, preview, "samples_per_second", less=1)


def assert_dimension_counts_its_results(key, rows, results):
    groups = defaultdict(list)
    for result in sorted(results.values(), key=lambda result: result["round_order"]):
        groups[result[key]].append(result)
    assert {row[key] for row in rows} == set(groups) - {None}
    for row in rows:
        group = groups[row[key]]
        assert (row["result_count"], row["system_count"]) == (len(group), len({each["system_key"] for each in group}))
        if "first_round" in row:
            assert (row["first_round"], row["last_round"]) == (group[0]["round"], group[-1]["round"])
        assert all(shared(row, result, *row.keys() & COPIED_BY_DIMENSIONS) for result in group)


def assert_derived_rightly(tables):
    modes = tables["systems"].select("system_key", system_power_mode="power_mode")
    results = {row["result_id"]: row for row in tables["results"].join(modes, on="system_key").to_dicts()}
    rows = {table.name: tables[table.name].to_dicts() for table in DERIVED_TABLES}
    assert all(rows.values())
    assert_ranks_follow_rates(rows["rankings"], results)
    assert_scaling_is_fair(rows["scaling"], results)
    assert_progress_is_fair(rows["progress"], results)
    assert_followups_are_later_and_available(rows["preview_followups"], results)
    for table in DIMENSION_TABLES:
        assert_dimension_counts_its_results(table.key[0], rows[table.name], results)


@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(random=st.randoms(use_true_random=True))
def test_the_derived_tables_agree_with_any_results(rounds, random):
    fresh = type(rounds)()
    fill(fresh, random)
    inputs = fresh.inputs()
    assert_derived_rightly(inputs | derived_tables(inputs))


@pytest.mark.slow
def test_the_derived_tables_agree_with_the_real_rounds(corpus_dataset):
    names = ("results", "systems", *(table.name for table in DERIVED_TABLES))
    assert_derived_rightly({name: pl.read_parquet(corpus_dataset / f"latest/{name}.parquet") for name in names})
