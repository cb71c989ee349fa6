"""What the real rounds show, where a page could mislead."""

import re

import polars as pl
import pytest

import inferledger
from support.browsers import Chromium, shown_as

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

LLAMA = "#round=v6.0&benchmark=llama2-70b&scenario=Server"
_CUT_OFF = """() => [...document.querySelectorAll("main a.figure, main td.name")]
    .filter((node) => node.getBoundingClientRect().right > document.documentElement.clientWidth).length"""


@pytest.fixture(scope="module")
def report(chromium, corpus_dataset, page_of):
    report = Chromium(chromium).load(page_of(corpus_dataset))
    yield report
    report.close()


def test_an_open_lane_is_named_and_cited_for_the_model_that_ran(report):
    report.open("#round=v6.0&division=open&benchmark=llama2-70b&scenario=Server")
    for text in (report.text("h1"), report.text("#footnote"), report.page.title()):
        assert re.search(r"llama ?3[._]1.70b.*99\.9%", text, re.IGNORECASE)
    assert report.figures("#only")
    report.open("#round=v3.0&division=open&benchmark=resnet&scenario=SingleStream")
    lane, title = next(
        pair
        for pair in report.call("() => [...document.querySelectorAll('#lane option')].map((o) => [o.value, o.text])")
        if "mobilenet" in pair[0]
    )
    assert "mobilenet" in title.lower() and "mobilenet" in report.open(round="v3.0", lane=lane).text("h1").lower()


def test_doubts_are_marked_on_bar_row_and_result(report):
    (cisco,) = (
        row for row in report.open("#round=v6.0&benchmark=rgat").rows("#leaderboard") if "C240M8" in row["text"]
    )
    assert "misses its accuracy" in cisco["text"]
    assert "71.803" in report.open(view="result", id=cisco["figures"][0][0]).text("#findings")
    assert any("B60 Dual" in bar for bar in report.open(LLAMA).texts("#bests li:has(.doubt):has(.in-doubt)"))


def test_a_bar_leads_to_the_line_of_its_own_figure(report):
    assert report.open(LLAMA).figures("#bests")[0][2] == "52.44"
    report.page.click("#bests li > a")
    assert "result_completed_samples_per_sec" in report.wait().text("#source")
    assert "tokens" not in report.text("#source")


def test_a_derived_multistream_score_shows_its_formula(report, corpus_dataset):
    results = inferledger.open(corpus_dataset).table("results")
    derived = results.filter(scenario="MultiStream", derived_from_scenario="SingleStream").row(-1, named=True)
    report.open(view="result", id=derived["result_id"])
    assert "8" in report.texts("#source .formula code")[0]
    assert float(report.texts("#source .raw")[0]) * 8 / 1e6 == pytest.approx(derived["score"])


def test_findings_name_what_they_are_about_and_filter_by_submitter(report, corpus_dataset):
    findings = inferledger.open(corpus_dataset).table("findings").filter(round="v6.0")
    report.open(view="findings", round="v6.0").rows("#findings")
    assert len(report.links("#findings a[href*='view=result']")) == findings["result_id"].count()
    report.page.select_option("#submitter", "Cisco")
    about = pl.concat_str("result_id", "system_key", "path", ignore_nulls=True)
    assert len(report.wait().rows("#findings")) == findings.filter(about.str.contains("/Cisco/")).height


def test_names_do_not_stutter(report):
    report.open(LLAMA).rows("#leaderboard")
    names = report.texts("a.system")
    assert any(name.startswith("HPE ProLiant") for name in names)
    assert [name for name in names if re.match(r"(\w+)\W+\1\b", name, re.IGNORECASE)] == []


def test_a_phone_and_paper_show_each_name_with_its_whole_figure(report):
    page = report.page
    page.set_viewport_size({"width": 380, "height": 800})
    assert shown_as(report.open(LLAMA + "&rows=15").figures("#leaderboard")[0][2]) == 52.44
    name, figure = (page.locator(f"#leaderboard td.{kind}").first.bounding_box() for kind in ("name", "main"))
    assert abs(name["y"] - figure["y"]) < 20 and report.call(_CUT_OFF) == 0

    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    page.wait_for_selector("#leaderboard .more", state="detached")
    assert len(report.texts("#leaderboard tbody tr")) == 46 and report.call(_CUT_OFF) == 0
    for address in ("#view=overview&scenario=Offline", "#view=size", "#view=versus"):
        assert report.open(address).call(_CUT_OFF) == 0, address
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 1280, "height": 900})
