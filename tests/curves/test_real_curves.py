"""The real sample of MLPerf Endpoints, against its answer key."""

import csv

import polars as pl
import pytest

from inferledger.schema.curves import TRACED_POINT_COLUMNS
from support.corpus import corpus
from support.curves import curated

ANSWER_COLUMNS = {
    "concurrency": "concurrency",
    "tokens_per_second": "system_tps",
    "ttft_p90_ms": "ttft_p90_ms",
    "ttft_p95_ms": "ttft_p95_ms",
    "tpot_p90_ms": "tpot_p90_ms",
    "provisioned_accelerator_count": "accelerators_provisioned",
    "accelerator_count": "accelerators_used",
    "provisioned_kw": "point_power_kw",
    "tokens_per_second_per_kw": "system_tps_per_kw",
    "inline_accuracy_percent": "inline_accuracy_pct",
}


@pytest.fixture(scope="module")
def files():
    root = corpus() / "endpoints-sample"
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def tables(files):
    return curated(files)


def test_the_fifteen_points_are_the_answer_key(files, tables):
    points = {row["point_dir"]: row for row in tables["curve_points"].to_dicts()}
    answers = list(csv.DictReader((corpus() / "answers" / "endpoints.csv").read_text().splitlines()))
    assert len(answers) == 15
    assert set(points) == {answer["point_dir"] for answer in answers}
    for answer in answers:
        point = points[answer["point_dir"]]
        for column, name in (ANSWER_COLUMNS | {"tokens_per_second_per_user": answer["x_axis"]}).items():
            assert point[column] == (pytest.approx(float(answer[name]), rel=1e-12) if answer[name] else None), column
        assert (point["region"], point["offline"]) == (answer["region"], answer["offline"])
        assert point["interactivity_basis"] == answer["x_axis"].replace("tps_per_user", "tpot_p90")
        # The key also has the scores of accuracy files that the sample leaves out.
        is_scored = answer["accuracy_pct"] and f"{answer['point_dir']}/accuracy_results.json" in files
        expected = pytest.approx(float(answer["accuracy_pct"]), abs=0.005) if is_scored else None
        assert point["accuracy_percent"] == expected


def test_each_number_is_traced_to_its_lines(files, tables):
    lineage = tables["curve_lineage"]
    numbers = tables["curve_points"].unpivot(TRACED_POINT_COLUMNS, index="point_dir").drop_nulls()
    from_files = lineage.filter(pl.col("input_kind") == "file")
    assert set(numbers.select("point_dir", "variable").rows()) == set(from_files["point_dir", "column_name"].rows())
    for row in from_files.to_dicts():
        key, _, value = files[row["path"]].decode().split("\n")[row["line"] - 1].partition(":")
        assert row["log_key"].endswith(key.strip(' -"'))
        assert value.strip(" ,") == row["raw_text"]
        assert float(row["raw_text"]) == row["input_value"]
    for path, line in tables["curve_points"]["source_path", "source_line"].rows():
        assert '"output_sequence_lengths"' in files[path].decode().split("\n")[line - 2]


def test_the_curves_are_named_and_the_older_one_is_a_finding(tables):
    assert tables["curves"].select("organization", "model", "accelerator", "caveats").rows() == [
        ("Google", "gpt-oss-120b", "NVIDIA GB300", "curve_accuracy_missing,point_too_short"),
        ("Azure", "kimi-k3", "NVIDIA GB300", None),
    ]
    of_krai = tables["curve_findings"].filter(pl.col("path").str.starts_with("Krai/"))
    assert of_krai["code"].to_list() == ["curve_format_unread"]
