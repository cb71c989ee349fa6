"""What Python puts in the page."""

import json
from itertools import combinations

import polars as pl
import pytest

import inferledger
from inferledger.report import release_facts, write_report
from inferledger.report.colours import Colour, with_colours
from inferledger.report.core import numbered_results, numbered_systems
from inferledger.schema import CHANGES
from inferledger.schema.frames import from_rows
from support.cli import run
from support.releases import republish


def assert_agrees_with_rank(release, lanes):
    results = numbered_results(release, numbered_systems(release))
    for among in ("available", "any"):
        for round_name, lane in lanes:
            ranking = inferledger.rank(release, round=round_name, lane=lane, availability=among)
            rows = results.filter(round=round_name, lane_id=lane)
            placed = rows.drop_nulls(f"{among}_place").sort(f"{among}_place")
            assert placed["result_id"].to_list() == ranking.rows["result_id"].to_list()
            reasons = dict(rows[f"{among}_left_out"].drop_nulls().value_counts().rows())
            assert reasons == {reason.partition(" (--")[0]: count for reason, count in ranking.left_out.items()}


def test_lanes_keep_and_order_what_rank_does(dataset, demo):
    index = pl.int_range(pl.len())
    results = demo.table("results").with_columns(
        is_valid=pl.when(index % 7 != 0).then(index % 7 != 1),
        official_status=pl.when(index % 5 == 0).then(pl.lit("differs")).otherwise("official_status"),
    )
    assert_agrees_with_rank(republish(dataset, results=results), results.select("round", "lane_id").unique().rows())


@pytest.mark.slow
def test_the_corpus_lanes_agree_with_rank(corpus_dataset):
    release = inferledger.open(corpus_dataset)
    lanes = release.table("results").group_by("round", "division", "scenario", "lane_id").len().sort("len", "lane_id")
    largest = lanes.unique(["division", "scenario"], keep="last").select("round", "lane_id")
    assert_agrees_with_rank(release, largest.rows())


def test_ranks_are_those_of_the_rankings_table(demo):
    results = numbered_results(demo, numbered_systems(demo))
    both = demo.table("rankings").join(results, on="result_id", suffix="_on_page")
    assert both.height == demo.table("rankings").height
    assert both["samples_rank"].to_list() == both["any_rank"].to_list()
    assert both["available_rank"].to_list() == both["available_rank_on_page"].to_list()


def test_a_long_list_of_changes_is_cut_but_counted_whole(dataset, monkeypatch):
    monkeypatch.setattr(release_facts, "MOST_CHANGES", 2)
    changes = from_rows(CHANGES, [("results", str(n), "*", "v6.0", "added", None, "{}", "source") for n in range(3)])
    release = republish(dataset, changes=changes)
    block = release_facts.changes_block(release, numbered_results(release, numbered_systems(release)))
    assert (block["count"], block["listed"].height) == (3, 2)
    assert block["kinds"].rows() == [("v6.0", "results", "added", "source", 3)]


def test_accelerators_that_meet_differ_clearly_and_keep_to_their_vendors_hues():
    names = [f"{vendor} {number}" for vendor in ("AMD", "NVIDIA") for number in range(30)]
    accelerators = pl.DataFrame({"accelerator": names}).with_columns(
        accelerator_vendor=pl.col("accelerator").str.split(" ").list.first()
    )
    rivals = names[-6:]
    results = pl.DataFrame({"accelerator": rivals, "round": "v6.0", "lane_id": "one lane"})
    coloured = with_colours(accelerators, results)
    colours = {name: Colour.of(code) for name, code in coloured.select("accelerator", "colour").rows()}
    assert len(set(colours.values())) == len(names)
    assert all((colour.hue > 100) == name.startswith("NVIDIA") for name, colour in colours.items())
    assert min(colours[one].distance(colours[other]) for one, other in combinations(rivals, 2)) > 0.1


def test_the_command_writes_the_same_bytes_each_time(demo_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("report", "--dataset", demo_dataset)
    said = json.loads(run("report", "--dataset", demo_dataset, "--out", "new/b.html", "--json").stdout)
    assert said == {"release": inferledger.open(demo_dataset).id, "path": "new/b.html"}
    page = (tmp_path / "report.html").read_text()
    assert page == (tmp_path / "new" / "b.html").read_text()
    assert said["release"] in page and "Download the data" not in page


def test_the_header_can_link_to_downloads(demo, tmp_path):
    write_report(demo, tmp_path / "index.html", downloads="downloads.html")
    assert '<a href="downloads.html">Download the data</a>' in (tmp_path / "index.html").read_text()


def test_a_failure_leaves_the_old_report(dataset, tmp_path):
    (old := tmp_path / "report.html").write_text("old")
    assert "Can't write" in run("report", "--dataset", dataset, "--out", old / "below.html", code=1).stderr
    (dataset / "latest" / "findings.parquet").write_bytes(b"")
    assert "is damaged" in run("report", "--dataset", dataset, "--out", old, code=1).stderr
    assert old.read_text() == "old"
