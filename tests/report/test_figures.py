"""Each view's figures against those of the commands, in both browsers, with and without permalinks."""

import json
import re
from collections import Counter
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

import polars as pl
import pytest

import inferledger
from inferledger.analysis.curves.points import has_curves
from support.browsers import Chromium, Firefox, Reader, shown_as
from support.cli import run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

RATE = "samples_per_second_per_accelerator"
WEB = "https://example.com/results"
LLAMA = {"round": "v6.0", "benchmark": "llama2-70b", "scenario": "Server"}
CASES = [
    ("chromium", "demo", None),
    ("chromium", "first_format", WEB),
    ("chromium", "corpus", None),
    ("firefox", "demo", WEB),
    ("firefox", "corpus", WEB),
]


@cache
def answer(dataset, *arguments):
    return json.loads(run(*arguments, "--dataset", dataset, "--json").stdout)


class Case(NamedTuple):
    page: Reader
    dataset: object
    web: str | None
    results: pl.DataFrame

    def ask(self, *arguments, **options):
        given = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value is not None]
        return answer(self.dataset, *arguments, *given)

    def table(self, name):
        return inferledger.open(self.dataset).table(name)

    def assert_figures_are_the_tables(self, selector="main"):
        figures = [figure for figure in self.page.figures(selector) if re.fullmatch(r"[\d,.]+", figure[2])]
        named = self.results.filter(pl.col("result_id").is_in([figure[0] for figure in figures]))
        rows = named.rows_by_key("result_id", named=True, unique=True)
        assert figures
        for result_id, column, text in figures:
            assert rows[result_id][column] == shown_as(text), (result_id, column)


@pytest.fixture(scope="module", params=CASES, ids=lambda case: f"{case[0]}-{case[1]}{'-linked' * bool(case[2])}")
def case(request, page_of):
    browser, name, web = request.param
    dataset = request.getfixturevalue(f"{name}_dataset")
    page = {"chromium": Chromium, "firefox": Firefox}[browser](request.getfixturevalue(browser))
    yield Case(page.load(page_of(dataset, web)), dataset, web, inferledger.open(dataset).table("results"))
    page.close()


@pytest.mark.parametrize("question", [("v6.0", "Server", None), ("v6.0", "Offline", None), ("v5.1", "Offline", "any")])
def test_the_overview_is_the_matrix(case, question):
    asked = dict(zip(("round", "scenario", "availability"), question, strict=True))
    cells = case.ask("matrix", **asked)
    case.page.open(view="overview", **asked)
    assert sorted(figure[0] for figure in case.page.figures("#matrix")) == sorted(cell["result_id"] for cell in cells)
    assert len(case.page.texts("#matrix td .doubt")) == sum(bool(cell["caveats"]) for cell in cells)
    case.assert_figures_are_the_tables()


def test_what_moved_is_the_progress_table(case):
    kind = {"round": "v6.0", "base_round": "v5.1", "scenario": "Server", "division": "closed"}
    pairs = case.table("progress").filter(availability="available", **kind)
    rows = case.page.open(view="overview", scenario="Server").rows("#moved")
    shown = {(row["figures"][0][0], row["figures"][1][0]): shown_as(row["cells"]["change"]) for row in rows}
    assert shown == {(p["base_result_id"], p["result_id"]): 100 * p["samples_change"] for p in pairs.to_dicts()}


@pytest.mark.parametrize("changes", [{}, {"round": "v5.1", "scenario": "Offline", "availability": "any"}])
def test_a_leaderboard_is_the_ranking(case, changes):
    runs = case.ask("rank", **LLAMA | changes)
    rows = case.page.open(**LLAMA | changes).rows("#leaderboard")
    assert [row["figures"][0][0] for row in rows] == [each["result_id"] for each in runs]
    assert all(row["cells"]["tier"] == f"{each['accuracy_tier']}%" for row, each in zip(rows, runs, strict=True))
    bests = case.ask("rank", "--best-per-accelerator", **LLAMA | changes)[:15]
    assert [figure[:2] for figure in case.page.figures("#bests")] == [(best["result_id"], RATE) for best in bests]
    case.assert_figures_are_the_tables()


def test_a_chart_draws_each_run_in_proportion(case):
    runs = [each for each in case.ask("rank", **LLAMA) if each[RATE]][::-1]
    moves = "[...document.querySelectorAll('#ttft_p99_ms a .point')].map((p) => p.transform.baseVal[0].matrix)"
    points = case.page.open(**LLAMA).call(f"() => {moves}.map((move) => [move.e, move.f])")
    drawn = pl.DataFrame(points, schema={"x": float, "y": float}, orient="row")
    drawn = drawn.hstack(pl.DataFrame([{"ttft": each["ttft_p99_ms"], "rate": each[RATE]} for each in runs]))
    assert drawn.select(pl.corr("x", "ttft"), pl.corr("y", "rate")).row(0) == pytest.approx((1, -1))
    assert len(case.page.texts("#ttft_p99_ms .label")) >= 3


def test_a_latency_lane_puts_the_lowest_first(case):
    lane = {"round": "v5.1", "benchmark": "resnet", "scenario": "SingleStream"}
    rows = case.page.open(**lane).rows("#leaderboard")
    assert [row["figures"][0][:2] for row in rows] == [
        (each["result_id"], "score") for each in case.ask("rank", **lane)
    ]
    assert "Lower is better" in case.page.text("#leaderboard header")


@pytest.mark.parametrize("options", [{}, {"availability": "any"}, {"round": "v6.0"}], ids=str)
def test_a_comparison_is_versus(case, options):
    leader, *rivals = (best["accelerator"] for best in case.ask("rank", "--best-per-accelerator", **LLAMA)[:4])
    for rival in rivals:
        said = case.ask("versus", leader, rival, **options)
        rows = case.page.open(view="versus", a=leader, b=rival, **options).rows("#ratios")
        assert [shown_as(text) for text in case.page.texts("#verdict b")] in (
            [said["lowest"], said["highest"]],
            [said["lowest"]],
        )
        by_runs = {(row["figures"][0][0], row["figures"][1][0]): row for row in rows}
        assert set(by_runs) == {(lane["a_result_id"], lane["b_result_id"]) for lane in said["lanes"]}
        for lane in said["lanes"]:
            row = by_runs[lane["a_result_id"], lane["b_result_id"]]
            tokens = row["cells"].get("tokens")
            assert (lane["ratio"], lane["tokens_ratio"]) == (
                shown_as(row["cells"]["ratio"]),
                tokens and shown_as(tokens),
            )
            assert all(caution in row["text"] for caution in lane["cautions"])
            if lane["pair_count"] > 1:
                assert re.search(f"{lane['lowest']:.3f}. to {lane['highest']:.3f}", row["text"])


@pytest.mark.parametrize(
    ("on_page", "options"),
    [
        ({"rate": "1,000"}, {"rate": 1000}),
        ({"rate": 30}, {"rate": 30}),
        ({"rate": 350, "ttft": 1000, "headroom": 20}, {"rate": 350, "max_ttft_ms": 1000, "headroom": 0.2}),
        ({"rate": 50, "ttft": 900, "tpot": 40}, {"rate": 50, "max_ttft_ms": 900, "max_tpot_ms": 40}),
        (
            {"rate": 62, "scenario": "Offline", "availability": "any"},
            {"rate": 62, "scenario": "Offline", "availability": "any"},
        ),
    ],
)
def test_a_sizing_is_size(case, on_page, options):
    said = case.ask("size", benchmark="llama2-70b", **options)
    case.page.open(view="size", benchmark="llama2-70b", **on_page)
    needs = [
        (row["figures"][0][0], *(shown_as(row["cells"][name]) for name in ("needed", "systems")))
        for row in case.page.rows("#needs")
    ]
    assert needs == [
        (row["result_id"], row["accelerators_needed"], row["systems_needed"]) for row in said if row["qualifies"]
    ]
    misses = [row["figures"][0][0] for row in case.page.rows("#misses")]
    assert misses == [row["result_id"] for row in said if not row["qualifies"]]


def test_costs_are_those_of_size(case, tmp_path):
    name = case.ask("size", benchmark="llama2-70b", rate=1000)[0]["accelerator"]
    (prices := tmp_path / "prices.csv").write_text(f"accelerator,price_per_hour\n{name},6.50\n")
    said = case.ask("size", benchmark="llama2-70b", rate=1000, prices=prices)[0]
    case.page.open(view="size", benchmark="llama2-70b", rate=1000).enter("#needs tbody input", "$6.50")
    priced, unpriced, *_ = (row["cells"] for row in case.page.rows("#needs"))
    for cost in ("cost_per_hour", "cost_per_million_tokens"):
        assert said[cost] == shown_as(priced[cost]) and unpriced[cost] == ""


def test_an_accelerator_and_a_system_list_their_results(case):
    best = case.ask("rank", **LLAMA)[0]
    scenarios = [f"--scenario={name}" for name in case.results.filter(round="v6.0")["scenario"].unique().sort()]
    cells = case.ask("matrix", *scenarios)
    rows = case.page.open(view="accelerator", name=best["accelerator"]).rows("#standing")
    own = [cell["result_id"] for cell in cells if cell["accelerator"] == best["accelerator"]]
    assert sorted(row["figures"][0][0] for row in rows) == sorted(own)
    case.assert_figures_are_the_tables()

    rows = case.page.open(view="system", key=best["system_key"]).rows("#results")
    of_system = case.results.filter(system_key=best["system_key"])["result_id"]
    assert sorted(row["figures"][0][0] for row in rows) == sorted(of_system)
    case.assert_figures_are_the_tables("#results")
    assert best["software"] in case.page.text("#configuration")


def test_the_requests_in_flight_are_a_derived_figure(case):
    result = case.results.drop_nulls("concurrent_samples").row(0, named=True)
    page = case.page.open(view="result", id=result["result_id"])
    label, amount = page.texts("#figures [data-name=concurrent_samples] > summary > span")
    assert label == "Requests in flight†" and result["concurrent_samples"] == shown_as(amount.split()[0])


def steps(value):
    """A value of `lineage --json`, and each column that it is computed from."""
    yield value
    for item in value["inputs"]:
        if item.get("column"):
            yield from steps(item["column"])


def test_each_number_opens_the_source_that_lineage_gives(case):
    of_each_kind = case.results.sort("result_id").unique(["scenario", "derived_from_scenario"], keep="last")
    powered = case.results.drop_nulls("joules_per_sample").sort("result_id").tail(1)
    for result in pl.concat([of_each_kind, powered]).to_dicts():
        for value in case.ask("lineage", result["result_id"])["values"]:
            if value["column_name"] not in ("score", RATE, "ttft_p99_ms", "joules_per_sample"):
                continue
            page = case.page.open(view="result", id=result["result_id"], column=value["column_name"])
            read = [item for step in steps(value) for item in step["inputs"] if item.get("path")]
            assert page.texts("#source .formula code") == [step["formula"] for step in steps(value) if step["formula"]]
            assert Counter(page.texts("#source .raw")) >= Counter(i["raw_text"] for i in read if i.get("raw_text"))
            first_lines = [re.sub(r"-L\d+$", "", href) for href in page.links("#source a")]
            for item in read:
                assert f"{item['path']}:{item['line']}" in page.text("#source")
                assert item.get("log_key", "") in page.text("#source")
                link = f"{case.web}/{result['round']}/blob/{item['commit']}/{quote(item['path'])}#L{item['line']}"
                assert link in first_lines if case.web else first_lines == []
            assert read


def test_the_release_counts_its_results_checks_and_findings(case):
    manifest = inferledger.open(case.dataset).manifest
    case.page.open("#coverage")
    counts = case.page.texts("#coverage td[data-label=Results]")
    assert counts == [f"{entry.results:,}" for entry in manifest.rounds.values()][::-1]
    assert f"{manifest.checks.passed:,} checks passed" in case.page.open("#validation").text("#validation h2")
    findings = case.table("findings")
    of_curves = case.table("curve_findings").height if has_curves(inferledger.open(case.dataset)) else 0
    assert len(case.page.open("#findings").rows("#findings")) == findings.height + of_curves
    round_name, code, count = findings.group_by("round", "code").len().sort("len", "round", "code").row(-1)
    assert len(case.page.open(view="findings", round=round_name, code=code).rows("#findings")) == count


def test_no_link_leads_nowhere(case):
    """From each view, the first and last link to each kind of view is followed."""
    waiting, seen, views = case.page.open("#overview").links("a[href^='#']"), set(), Counter()
    while waiting:
        address = waiting.pop(0)
        view = re.match(r"#(?:view=(\w+))?", address)[1]
        if address in seen or views[view] == 6:
            continue
        seen.add(address)
        views[view] += 1
        text = case.page.open(address).text("main")
        assert not re.search(r"Not in this release|NaN|\[object|Infinity(?! Fabric)", text), address
        links = case.page.links("main a[href^='#']")
        waiting += [link for pair in zip(links, reversed(links), strict=True) for link in pair]
    assert {None, "result", "system", "accelerator", "versus", "size", "findings", "changes"} <= set(views)
