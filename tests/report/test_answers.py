"""The Compare and Sizing views against the commands that they print, and the footnote for quoting."""

import json
import shlex
from typing import NamedTuple
from xml.etree import ElementTree

import polars as pl
import pytest

import inferledger
from support.browsers import Chromium, shown_as
from support.cli import run
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

LLAMA = {"view": "size", "benchmark": "llama2-70b"}
_DIFFERENCES = """() => Object.fromEntries([...document.querySelectorAll("#differences section")].map((lane) => [
    lane.dataset.lane,
    Object.fromEntries([...lane.querySelectorAll("tbody tr")].map((row) => [
        row.querySelector("[data-name]").dataset.name,
        [...row.cells].slice(1).map((cell) => cell.textContent),
    ])),
]))"""


class Case(NamedTuple):
    report: Chromium
    dataset: object

    def command(self):
        return shlex.split(self.report.text(".command code"))[1:]

    def said(self):
        """What the command at the foot of the view answers."""
        return json.loads(run(*self.command(), "--dataset", self.dataset, "--json").stdout)


def opened(chromium, page_of, dataset):
    report = Chromium(chromium).load(page_of(dataset))
    yield Case(report, dataset)
    report.close()


@pytest.fixture(scope="module")
def made_up(chromium, page_of, demo_dataset):
    yield from opened(chromium, page_of, demo_dataset)


@pytest.fixture(scope="module")
def real(chromium, page_of, corpus_dataset):
    yield from opened(chromium, page_of, corpus_dataset)


@pytest.fixture(params=["made_up", "real"])
def case(request):
    return request.getfixturevalue(request.param)


def leaders(release, round_name):
    asked = {"round": round_name, "benchmark": "llama2-70b", "scenario": "Offline"}
    return inferledger.rank(release, **asked).rows["accelerator"].unique(maintain_order=True).to_list()


def in_words(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not stated" if value is None else value if isinstance(value, str) else f"{value:,.12g}"


def assert_is_versus(case):
    said, report = case.said(), case.report
    rows = {(row["figures"][0][0], row["figures"][1][0]): row for row in report.rows("#ratios")}
    assert set(rows) == {(lane["a_result_id"], lane["b_result_id"]) for lane in said["lanes"]}
    for lane in said["lanes"]:
        row, like = rows[lane["a_result_id"], lane["b_result_id"]], lane["like_for_like"]
        assert lane["ratio"] == shown_as(row["cells"]["ratio"])
        assert [figure[0] for figure in row["figures"][2:]] == (
            [like["a_result_id"], like["b_result_id"]] if like else []
        )
        assert not like or lane["like_for_like_ratio"] == shown_as(row["cells"]["like"])
        assert all(caution in row["text"] for caution in lane["cautions"])
        assert all(change in report.text("#differences") for change in lane["rule_changes"])
        if lane["ratio"] in (said["lowest"], said["highest"]):
            assert all(caution in report.text("#cautions") for caution in lane["cautions"])
    assert len(report.texts("#ratios .caveat")) == sum(len(lane["cautions"]) for lane in said["lanes"])
    assert report.call(_DIFFERENCES) == {
        lane["lane_id"]: {
            name: [in_words(both["a"]), in_words(both["b"])] for name, both in lane["differences"].items()
        }
        for lane in said["lanes"]
    }
    return said


def test_a_round_for_each_side_is_versus(case):
    release = inferledger.open(case.dataset)
    newer, older = leaders(release, "v6.0"), leaders(release, "v5.1")
    in_both = next(name for name in newer if name in older)
    other = next(name for name in newer if name != in_both)
    for a, a_round, b, b_round in [
        (other, None, in_both, None),
        (other, None, in_both, "v5.1"),
        (in_both, "v5.1", other, "v6.0"),
        (in_both, "v6.0", in_both, "v5.1"),
    ]:
        case.report.open(view="versus", a=a, b=b, a_round=a_round, b_round=b_round)
        said = assert_is_versus(case)
        assert [said[key] for key in ("a", "a_round", "b", "b_round")] == [a, a_round, b, b_round]
    assert any(lane["like_for_like"] for lane in said["lanes"])
    assert "give each a different round" in case.report.open(view="versus", a=a, b=b, a_round="v6.0").text("#ratios")


@pytest.mark.parametrize(
    "settings",
    [
        {"a": "NVIDIA H100 SXM 80GB", "b": "NVIDIA A100 SXM 80GB"},
        {"a": "NVIDIA A30", "b": "NVIDIA T4", "availability": "any"},
        {"a": "AMD Instinct MI355X 288GB", "b": "AMD Instinct MI350X 288GB"},
    ],
    ids=str,
)
def test_real_comparisons_are_versus(real, settings):
    real.report.open(view="versus", **settings)
    assert_is_versus(real)


def test_a_comparison_is_saved_with_its_ratios_and_cautions(case):
    a, b, *_ = leaders(inferledger.open(case.dataset), "v6.0")
    with case.report.open(view="versus", a=a, b=b).page.expect_download() as download:
        case.report.page.click("#ratios .save >> text=SVG")
    texts = [node.text for node in ElementTree.parse(download.value.path()).findall(".//{*}text")]
    lanes, words = case.said()["lanes"], " ".join(texts)
    ratios = [shown_as(text) for text in texts if text.endswith("\N{MULTIPLICATION SIGN}")]
    assert ratios == sorted((lane["ratio"] for lane in lanes), reverse=True)
    assert all(caution in words for lane in lanes for caution in lane["cautions"])
    assert f"{a} against {b}" in words and "Source: " in words


def test_a_spelling_is_no_difference_and_a_doubt_is_said_once(show, dataset, demo):
    a, b, *_ = leaders(demo, "v6.0")
    is_a = pl.col("accelerator") == a
    host = pl.when(is_a).then(pl.lit("2xAMD EPYC 9655")).otherwise(pl.lit("AMD EPYC 9655 96-Core Processor"))
    results = demo.table("results").with_columns(
        batch_size=pl.when(is_a).then(2048).otherwise(512).cast(pl.Int64),
        caveats=pl.when(is_a).then(pl.lit("accuracy_bound_missed")),
    )
    report = show(republish(dataset, results=results, systems=demo.table("systems").with_columns(host_processor=host)))
    rows = report.open(view="versus", a=a, b=b).rows("#ratios")
    assert {row["text"].lower().count("misses its accuracy") for row in rows} == {1}
    assert "misses its accuracy" in report.text("#cautions")
    differences = report.call(_DIFFERENCES).values()
    assert [(lane["batch_size"], "host_processor" in lane) for lane in differences] == [
        (["2,048", "512"], False)
    ] * len(rows)

    report.page.set_viewport_size({"width": 390, "height": 800})
    report.page.click("#differences summary")
    label = report.call("() => getComputedStyle(document.querySelector('#differences td.text'), '::before')")
    assert label["display"] != "none" and label["content"].startswith('"A: ')
    assert report.call("() => document.documentElement.scrollWidth") == 390


def test_unticking_preview_keeps_the_comparison(made_up):
    preview = inferledger.open(made_up.dataset).table("results").filter(availability="preview").row(0, named=True)
    report = made_up.report.open(view="versus", a=preview["accelerator"], round=preview["round"], availability="any")
    title = report.text("h1")
    assert report.rows("#ratios")
    report.page.uncheck("#any")
    assert report.wait().text("h1") == title and "if Preview and RDI systems count" in report.text("#ratios")


def assert_is_size(case):
    said, report = case.said(), case.report
    fleets, rows = [row for row in said if row["qualifies"]], report.rows("#needs")
    assert [row["figures"][0][0] for row in rows] == [fleet["result_id"] for fleet in fleets]
    columns = {"needed": "accelerators_needed", "systems": "systems_needed", "capacity": "fleet_capacity"}
    columns |= {"memory": "fleet_memory_gb", "tokens_per_second_per_user": "tokens_per_second_per_user"}
    for row, fleet in zip(rows, fleets, strict=True):
        for key, name in columns.items():
            text = row["cells"].get(key)
            assert fleet[name] == (text and shown_as(text)), name
    misses = [row["figures"][0][0] for row in report.rows("#misses")]
    assert said and misses == [row["result_id"] for row in said if not row["qualifies"]]


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"users": "5,000"}, "--users 5000"),
        ({"users": 300, "min_tokens_per_user": 20}, "--users 300 --min-tokens-per-user 20"),
        ({"tokens_per_second": "2e5", "headroom": 100}, "--tokens-per-second 200000 --headroom 100%"),
        ({"rate": 9, "ttft": 500, "min_tokens_per_user": 900}, "--rate 9 --max-ttft-ms 500 --min-tokens-per-user 900"),
    ],
)
def test_each_kind_of_load_is_size(case, settings, options):
    case.report.open(**LLAMA, **settings)
    assert case.command() == f"size --benchmark llama2-70b {options}".split()
    assert_is_size(case)


def test_a_sizing_names_what_it_leaves_out_and_leads_there(real):
    report = real.report.open(view="size", benchmark="resnet", rate=500_000)
    assert "in v4.1." in report.text("#needs header") and "A100" not in report.text("#needs")
    report.page.click("#unlisted summary")
    report.page.click("#unlisted li:has-text('A100 SXM 80GB:') >> text=size it in v3.0")
    assert "A100 SXM 80GB" in report.wait().text("#needs")
    assert_is_size(real)


def test_what_is_typed_outlasts_another_model_and_unit(made_up):
    report = made_up.report.open(**LLAMA, rate=70, ttft=900)
    page, answer = report.page, report.text("#verdict")
    page.select_option("#benchmark", "resnet")
    assert "log no TTFT" in report.wait().texts("main .notice")[-1] and "--max-ttft-ms" not in made_up.command()
    page.select_option("#benchmark", "llama2-70b")
    assert report.wait().text("#verdict") == answer
    page.select_option("#unit", "users")
    assert report.wait().text("#verdict").startswith("For 70 users")
    page.select_option("#scenario", "Offline")
    assert "don't show how many users" in report.wait().text("main [role=alert]") and not report.texts("#needs")
    assert "under 500" in report.open(**LLAMA, headroom=500).text("main [role=alert]")


def test_a_sort_by_cost_follows_the_prices(show, demo):
    report = show(demo, "#view=size&benchmark=llama2-70b")
    first, second = report.texts("#needs a.accelerator")[:2]
    for name, price in ((first, "1"), (second, "90")):
        report.page.get_by_label(f"Price of {name}").press_sequentially(price)
    report.page.click("#needs th >> text=/^Cost/")
    assert report.texts("#needs a.accelerator")[:2] == [first, second]
    report.page.get_by_label(f"Price of {first}").fill("100000")
    assert report.texts("#needs a.accelerator")[:2] == [second, first]
    assert report.page.get_by_label(f"Price of {second}").input_value() == "90"
    assert second in report.text("#verdict").partition("The cheapest")[2]


def test_a_footnote_says_preview_and_derived(real):
    results = inferledger.open(real.dataset).table("results").sort("result_id")
    preview = results.filter(availability="preview", division="closed", is_valid=True).row(-1, named=True)
    assert "Preview" in real.report.open(view="result", id=preview["result_id"]).text("#footnote")
    lane = {"round": preview["round"], "lane": preview["lane_id"]}
    assert "Preview" in real.report.open(**lane, availability="any").text("#footnote")
    derived = results.filter(derived_from_scenario="SingleStream").row(-1, named=True)
    assert "derived from a SingleStream run" in real.report.open(view="result", id=derived["result_id"]).text(
        "#footnote"
    )
