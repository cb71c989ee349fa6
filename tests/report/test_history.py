"""The trends, an accelerator's history and the news, against `leaderboard` and the commands."""

import json
import math
from itertools import combinations
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import polars as pl
import pytest

import inferledger
from inferledger.report.colours import Colour, with_colours
from support.browsers import Chromium, shown_as
from support.cli import run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

RATE = "samples_per_second_per_accelerator"
SVG = "{http://www.w3.org/2000/svg}"
ORIN = "NVIDIA Jetson AGX Orin"
TRENDS = [("llama2-70b", "Server"), ("resnet", "Offline"), ("resnet", "SingleStream")]


def opened(chromium, page_of, dataset):
    page = Chromium(chromium).load(page_of(dataset))
    yield page, inferledger.open(dataset)
    page.close()


@pytest.fixture(scope="module", params=["demo", "corpus"])
def either(request, chromium, page_of):
    yield from opened(chromium, page_of, request.getfixturevalue(f"{request.param}_dataset"))


@pytest.fixture(scope="module")
def real(chromium, page_of, corpus_dataset):
    yield from opened(chromium, page_of, corpus_dataset)


def ids_in(page, selector):
    return [dict(parse_qsl(href[1:]))["id"] for href in page.links(selector)]


def values(release, column, result_ids):
    value_of = dict(release.table("results").select("result_id", column).rows())
    return [value_of[result_id] for result_id in result_ids]


def runs_of(release, benchmark, scenario, suite):
    runs = release.table("leaderboard").filter(benchmark=benchmark, scenario=scenario)
    return runs.filter(pl.col(f"is_{suite}") | (pl.col("round") == "v0.5"))


def by_round(runs, best):
    return runs.group_by("round_order").agg(best).drop_nulls().sort("round_order").to_series(1).to_list()


@pytest.mark.parametrize(("benchmark", "scenario"), TRENDS)
def test_a_trend_is_the_best_of_the_leaderboard_in_each_round(either, benchmark, scenario):
    page, release = either
    has_edge = release.table("leaderboard").filter("is_edge", benchmark=benchmark, scenario=scenario).height
    asked = {"benchmark": benchmark, "scenario": scenario, "suite": "edge" if has_edge else "datacenter"}
    runs = runs_of(release, **asked)
    column, best = ("score", pl.min) if scenario == "SingleStream" else (RATE, pl.max)
    page.open(view="trend", **asked)
    leaders = [figure[0] for figure in page.figures("#fastest")]
    assert leaders and values(release, column, leaders) == by_round(runs, best(column))
    assert [shown_as(figure[2]) for figure in page.figures("#fastest")] == values(release, column, leaders)

    frugal = [figure[0] for figure in page.figures("#frugal")]
    least = by_round(runs, pl.min("joules_per_sample"))
    assert values(release, "joules_per_sample", frugal) == least
    assert [shown_as(text) for text in page.texts("#frugal .per-joule")] == [1 / joules for joules in least]

    bests = [figure[0] for row in page.rows("#rounds") for figure in row["figures"]]
    named = runs.filter(pl.col("accelerator") != "mixed").group_by("round", "accelerator").agg(best(column))
    assert sorted(values(release, column, bests)) == pytest.approx(sorted(named[column].drop_nulls()))
    assert {*leaders, *frugal, *bests, *ids_in(page, ".chart a")} <= set(runs["result_id"])


def test_a_trend_keeps_to_one_task_and_one_unit(real):
    page, release = real

    def rounds(**asked):
        leaders = [figure[0] for figure in page.open(view="trend", **asked).figures("#fastest")]
        return values(release, "round", leaders)

    assert rounds(benchmark="3d-unet-brats", scenario="Offline") == ["v0.7", "v1.0"]
    assert rounds(benchmark="3d-unet", scenario="Offline")[0] == "v2.0"
    assert rounds(benchmark="resnet", scenario="MultiStream", unit="streams") == ["v0.5", "v0.7", "v1.0"]
    assert rounds(benchmark="resnet", scenario="MultiStream", unit="ms")[0] == "v2.0"


def test_a_trend_marks_rule_changes_and_sets_apart_the_round_without_suites(real):
    page, release = real
    page.open(view="trend", benchmark="resnet", scenario="Server")
    notes = " ".join(page.texts("#fastest .note"))
    assert page.texts("#fastest .mark") == ["(1)", "(2)"]
    assert "(2) Rules changed in v4.1. Server is scored by the completed rate" in notes
    assert "v0.5 had no suites" in notes and "lacks v1.1, v2.1, v3.1, v4.0." in notes and "llama2" not in notes
    _, first, *_, last = by_round(runs_of(release, "resnet", "Server", "datacenter"), pl.max(RATE))
    assert shown_as(page.text("#fastest .verdict b")) == last / first


def test_a_wide_range_is_drawn_in_proportion_on_a_log_scale(real):
    page, release = real
    page.open(view="trend", benchmark="resnet", scenario="SingleStream", suite="edge")
    heights = page.call("() => [...document.querySelectorAll('#fastest a .point')].map((p) => p.getCTM().f)")
    logarithms = [math.log(score) for score in values(release, "score", ids_in(page, "#fastest .chart a"))]
    assert pl.select(pl.corr(pl.Series("height", heights), pl.Series("log", logarithms))).item() == pytest.approx(-1)
    assert "log scale" in page.texts("#fastest .axis-title")[0]
    assert "The peak is the best of v4.1" in page.text("#fastest .verdict")


def test_an_accelerators_history_is_its_best_in_each_round(either):
    page, release = either
    board = release.table("leaderboard").filter(pl.col("accelerator") != "mixed")
    name = board.group_by("accelerator").agg(pl.col("round").n_unique()).sort("round", "accelerator").row(-1)[0]
    own = board.filter(pl.col(RATE).is_not_null() | pl.col("scenario").str.ends_with("Stream"), accelerator=name)
    bests = own.group_by("round", "lane_id").agg(pl.col("place").min())
    page.open(view="accelerator", name=name)
    shown = [figure[0] for row in page.rows("#rounds") for figure in row["figures"]]
    listed = own.filter(pl.col("result_id").is_in(shown)).select(bests.columns)
    assert len(shown) == bests.height and sorted(listed.rows()) == sorted(bests.rows())
    charted = ids_in(page, ".chart a")
    assert charted and set(charted) <= set(shown)


def test_an_edge_accelerator_has_its_latencies_and_offers_its_preview_round(real):
    page, _ = real
    assert "score" in {figure[1] for figure in page.open(view="accelerator", name=ORIN).figures("#standing")}
    page.open(*page.links("#rounds a"))
    assert {label.partition(":")[0] for label in page.texts("#history-resnet-ms .label")} == {
        "SingleStream",
        "MultiStream",
    }


@pytest.mark.parametrize("width", [1280, 390])
def test_the_bars_of_the_rounds_have_one_scale_whatever_their_badges(chromium, page_of, corpus_dataset, width):
    page = Chromium(chromium, width).load(page_of(corpus_dataset))
    page.open(view="accelerator", name=ORIN, availability="any")
    widths = page.call("() => [...document.querySelectorAll('#rounds .meter')].map((bar) => bar.offsetWidth)")
    page.close()
    assert len(set(widths)) == 1


def test_no_two_charts_of_an_accelerator_share_a_title(real):
    page, _ = real
    titles = page.open(view="accelerator", name="NVIDIA Jetson AGX Xavier").texts(".card:has(.chart) h2")
    assert "ResNet-50 v1.5, streams served" in titles and len(set(titles)) == len(titles)


def test_a_labels_pointer_passes_through_no_other_point(real):
    page, _ = real
    page.open(round="v6.0", benchmark="llama2-70b", scenario="Server")
    crossed = """() => [...document.querySelectorAll(".chart .pointer")].map((line) => {
        const [start, end] = [0, line.getTotalLength()].map((length) => line.getPointAtLength(length));
        const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
        const moves = [...line.closest("svg").querySelectorAll("a .point")].map((p) => p.transform.baseVal[0].matrix);
        const others = moves.map(({ e, f }) => ({ x: e, y: f })).filter((centre) => apart(centre, start) > 8);
        return others.filter((centre) => apart(start, centre) + apart(centre, end) < apart(start, end) + 0.3).length;
    })"""
    assert set(page.call(crossed)) == {0}


def test_the_overview_has_the_news_and_names_the_rounds_that_are_lacking(either):
    page, release = either
    told = inferledger.news(release)
    page.open(view="overview")
    assert page.text("#news .verdict") == told.headline
    assert all(sentence in page.text("#news") for section in told.sections() for sentence in section.sentences)
    assert ids_in(page, "#news td a") == [each.result_id for each in (*told.records, *told.gains[:10])]
    assert told.missing_rounds and ", ".join(told.missing_rounds) in page.text("#held").partition("lacks")[2]


def test_who_leads_opens_a_board_with_that_leader(real, corpus_dataset):
    page, _ = real
    page.open(view="overview", round="v4.1", availability="any")
    asked = ("--round=v4.1", "--benchmark=llama2-70b", "--scenario=Server", "--availability=any")
    leader = json.loads(run("rank", *asked, "--dataset", corpus_dataset, "--json").stdout)[0]
    assert leader["accelerator"] in page.texts(".question")[0]
    assert page.open(page.links(".question")[0]).figures("#leaderboard")[0][0] == leader["result_id"]


def test_the_overview_keeps_its_scenario_in_another_round(either):
    page, _ = either
    page.open(view="overview", scenario="Offline").page.select_option("#round", "v5.1")
    assert page.wait().text("#matrix .tabs [aria-current]") == "Offline"


def test_the_longest_bar_of_a_latency_lane_is_the_fastest(either):
    page, _ = either
    page.open(round="v5.1", benchmark="resnet", scenario="SingleStream")
    bars = "[...document.querySelectorAll('#bests .meter')]"
    shares = page.call(f"() => {bars}.map((bar) => Number(bar.style.getPropertyValue('--share')))")
    assert shares[0] == 1 > shares[-1] and shares == sorted(shares, reverse=True)


def test_every_chart_is_saved_with_its_title_source_and_footnote(either):
    page, release = either

    def saved(buttons, kind):
        with page.page.expect_download() as download:
            buttons.get_by_text(kind).click()
        return download.value.path().read_bytes()

    for view in ({"round": "v6.0"}, {"view": "trend"}):
        page.open(**view, benchmark="llama2-70b", scenario="Server")
        cards = page.page.locator(".card:has(.chart, .bars)").all()
        assert cards
        for card in cards:
            picture = ElementTree.fromstring(saved(card.locator(".save"), "SVG"))
            words = " ".join(text.text for text in picture.iter(f"{SVG}text"))
            assert card.locator("h2").text_content().lower() in words.lower() and "Llama 2 70B" in words
            assert "Source: " in words and release.id in words and "Available systems" in words
            assert ("not MLPerf results" if release.manifest.synthetic else "not verified by MLCommons") in words
            assert not any("var(" in value for node in picture.iter() for value in node.attrib.values())
    png = saved(card.locator(".save"), "PNG")
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20]) == 2 * int(picture.get("width"))


def test_the_best_known_parts_of_one_vendor_differ_clearly(corpus_dataset):
    release = inferledger.open(corpus_dataset)
    coloured = with_colours(release.table("accelerators"), release.table("results"))
    codes = dict(coloured.select("accelerator_short_name", "colour").rows())
    colours = [Colour.of(codes[name]) for name in ("A100 SXM 80GB", "H100 SXM", "H200 SXM", "B200")]
    assert min(one.distance(other) for one, other in combinations(colours, 2)) > 0.08
