"""The real rounds against what MLCommons' checker computes."""

import csv
import re

import polars as pl
import pytest

import inferledger
from inferledger.curate.parsed_round import Origin
from inferledger.curate.tables import curate_round
from support.corpus import corpus
from support.trees import parse

ROUNDS = ["v0.5", "v0.7", "v1.0", "v2.0", "v3.0", "v4.1", "v5.1", "v6.0"]


@pytest.fixture(scope="module")
def release(corpus_dataset):
    return inferledger.open(corpus_dataset)


def answers(round_name):
    with (corpus() / "answers" / f"{round_name}.csv").open(newline="", encoding="utf-8") as file:
        return {row["result_dir"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("round_name", ROUNDS)
def test_scores_power_and_ids(release, round_name):
    rows, keys = (
        release.table("results").filter(round=round_name).rows_by_key("result_dir", named=True, unique=True),
        answers(round_name),
    )
    assert rows.keys() == keys.keys()
    for directory, key in keys.items():
        expected = {
            name: key[name] or None
            for name in ("benchmark", "scenario", "score_unit", "derived_from_scenario", "public_id")
        }
        expected |= {
            n: pytest.approx(float(key[n]), rel=1e-5)
            for n in ("score", "power_watts", "energy_per_query_joules")
            if key[n]
        }
        assert {name: rows[directory][name] for name in expected} == expected, directory


@pytest.mark.parametrize("round_name", ROUNDS)
def test_accuracy(release, round_name):
    """Older keys hold the headline value alone; newer ones `NAME: value` pairs."""
    values = {
        (i, metric): v for i, metric, v in release.table("accuracy", ["result_id", "metric", "metric_value"]).rows()
    }
    headlines = dict(release.table("results", ["result_id", "accuracy_value"]).rows())
    for directory, key in answers(round_name).items():
        result_id, pairs = f"{round_name}/{directory}", re.findall(r"(\w+): ([\d.]+)", key["accuracy"])
        assert [values.get((result_id, name)) for name, _ in pairs] == [float(value) for _, value in pairs], result_id
        if key["accuracy"] and not pairs:
            assert headlines[result_id] == float(key["accuracy"]), result_id


def test_upstreams_known_faults_are_findings(release):
    findings = release.table("findings")
    counts = {code: dict(findings.filter(code=code)["round"].value_counts().rows()) for code in set(findings["code"])}
    assert counts["official_unit_differs"] == {"v5.1": 45, "v6.0": 37}
    assert counts["official_flag_differs"] == {"v6.0": 100}
    assert findings.filter(code="not_in_official_table")["result_id"].item().endswith("/pointpainting/offline")
    assert not {"result_unreadable", "benchmark_unknown", "official_score_differs", "correction_stale"} & counts.keys()


def test_the_v6_1_sample():
    folder = corpus() / "v6.1-sample"
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    results = curate_round(Origin("v6.1", "sample", None, None), parse(files, "v6.1"))["results"]
    assert results.select("submitter", pl.col("score").round(2), "score_unit", "official_status").rows() == [
        ("AMD", 106517, "tokens/s", "matches"),
        ("Atlas_Inference", 3807.66, "ms", "matches"),
        ("NVIDIA", 131464, "tokens/s", "matches"),
        ("NVIDIA", 2323.27, "queries/s", "matches"),
        ("Nebius", 558802.83, "tokens/s", "absent"),
    ]
    assert results["samples_per_second"][0] == 375.84


def test_the_common_shortcut_is_kept_beside_the_measured_rate(release):
    rows = release.table("results").filter(round="v6.0").rows_by_key("result_dir", named=True, unique=True)
    dell = rows["closed/Dell/results/8xMI355X_2xEPYC_9655/llama2-70b-99/Offline"]
    amd = rows["closed/AMD/results/87xMI355X_22xEPYC_9575F/llama2-70b-99/Offline"]
    assert (dell["samples_per_second"], round(dell["implied_samples_per_second"], 2)) == (346.048, 351.89)
    assert (amd["accelerator_count"], amd["samples_per_second"], amd["tokens_per_sample"]) == (87, 3629.98, 284.3)
