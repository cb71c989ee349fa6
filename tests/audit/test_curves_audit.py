"""`lineage` and `verify` on the demo's curves."""

import json

import pytest

import inferledger
from inferledger.demo.curves import MadeUpCurve
from support.cli import run
from support.forgery import copy_of, forge, setting

POINT = f"{MadeUpCurve().curve_id}/r16"
SUMMARY = f"{POINT}/result_summary.json"


@pytest.mark.parametrize("name", [POINT, f"https://example.org/endpoints_results/blob/abc/{SUMMARY}#L3", "cometx8 r16"])
def test_a_point_is_traced_to_its_lines(demo_dataset, name):
    traced = inferledger.lineage(inferledger.open(demo_dataset), name, "tokens_per_second")
    (value,) = traced.values
    assert (traced.result_id, value.unit, len(value.inputs)) == (POINT, "tokens/s", 2)
    lines = MadeUpCurve().files()[SUMMARY].splitlines()
    assert all(item.path == SUMMARY and item.commit and item.raw_text in lines[item.line - 1] for item in value.inputs)


def test_a_file_and_a_quoted_number_lead_back_to_the_point(demo_dataset):
    release = inferledger.open(demo_dataset)
    behind = inferledger.dependents(release, SUMMARY)
    assert set(behind.select("table_name", "row_key").rows()) == {("curve_points", POINT)}
    assert "tokens_per_second_per_kw" in behind["column_name"]
    rate = release.table("curve_points").filter(point_dir=POINT)["tokens_per_second"].item()
    assert inferledger.find_value(release, f"{rate:,.2f} tokens/s")["result_id"].to_list() == [POINT]


@pytest.mark.parametrize(
    ("table", "edit", "column", "options"),
    [
        ("curve_points", setting("provisioned_kw", 1.0, point_dir=POINT), "provisioned_kw", ["--offline"]),
        ("curve_points", setting("accelerator", "Other", point_dir=POINT), "accelerator", []),
        ("curves", setting("cohort", "2026-11-C0", curve_id=MadeUpCurve().curve_id), "cohort", []),
        ("curve_lineage", setting("raw_text", "123456", path=SUMMARY), "raw_text", []),
        ("curve_files", setting("size_bytes", 1, path=SUMMARY), "size_bytes", []),
    ],
)
def test_verify_names_a_forged_cell(demo_dataset, tmp_path, table, edit, column, options):
    forged = forge(copy_of(demo_dataset, tmp_path / "forged"), {table: edit})
    problems = json.loads(run("verify", POINT, "--dataset", forged, "--json", *options, code=1).stdout)["problems"]
    assert ("mismatch", table, column) in {(each["kind"], each["table"], each["column"]) for each in problems}


def test_verify_passes_a_sound_point(demo_dataset):
    verification = json.loads(run("verify", POINT, "--dataset", demo_dataset, "--json").stdout)
    assert list(verification["sources"]) == ["endpoints"]
    assert verification["checked"]["distinct values on their source lines"] > 0
