"""Using the page: addresses, search, the keyboard, downloads, small screens and paper."""

import csv
import re

import msgspec
import polars as pl
import pytest

import inferledger
from inferledger.schema import CHANGES, DERIVED_TABLES, DIMENSION_TABLES, TABLES
from inferledger.schema.frames import empty, from_rows
from support.browsers import shown_as
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

RATE = "samples_per_second_per_accelerator"
LANE = "#round=v6.0&benchmark=llama2-70b&scenario=Server"
MARKUP = '=HYPERLINK("x"),<a href=x>A</a>&lt;<img src=x></script>'
PLAIN_VIEWS = ("overview", "lane", "accelerators", "versus", "size", "coverage", "validation", "findings", "changes")
WITHOUT_DIMENSIONS = dict.fromkeys(table.name for table in DIMENSION_TABLES)


def ranking(release):
    return inferledger.rank(release, round="v6.0", benchmark="llama2-70b", scenario="Server").rows


def each_view(report, release):
    """Opens each view in turn."""
    best = ranking(release).row(0, named=True)
    named = {"accelerator": {"name": best["accelerator"]}, "system": {"key": best["system_key"]}}
    for view, settings in ({view: {} for view in PLAIN_VIEWS} | named | {"result": {"id": best["result_id"]}}).items():
        assert "Not in this release" not in report.open(view=view, **settings).text("h1")
        yield view


def download(report):
    with report.page.expect_download() as started:
        report.page.click("#download")
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_first_versions_addresses_open_their_lanes(show, demo):
    lane = "closed%2Fllama2-70b%2FOffline%2Ftokens_per_second%2Fthroughput"
    report = show(
        demo, f"#round=v5.1&division=closed&benchmark=llama2-70b&scenario=Offline&lane={lane}&availability=any"
    )
    assert report.text("h1").startswith("Llama 2 70B, Offline") and report.page.is_checked("#any")
    assert "Preview" in report.rows("#leaderboard")[0]["text"]
    assert report.open("#benchmark=LLaMA2-70B-99&scenario=server").text("h1").startswith("Llama 2 70B, Server")


def test_a_name_that_matches_nothing_is_refused(show, demo):
    report = show(demo)
    for address in (
        *("#round=v9.9", "#round=v6.0&benchmark=v9.9", f"{LANE}&lane=v9.9", f"{LANE}&availability=v9.9", "#v9.9"),
        *("#view=overview&round=v9.9", "#view=versus&a=v9.9", "#view=versus&round=v9.9", "#view=size&benchmark=v9.9"),
        *("#view=result&id=v9.9", "#view=system&key=v9.9", "#view=accelerator&name=v9.9", "#view=findings&code=v9.9"),
    ):
        assert "“v9.9”" in report.open(address).text("[role=alert]")
        assert report.texts("table") == []
    report.open("#round=v9.9").page.click(".offers a")
    assert "v6.0" in report.wait().text(".above")


def test_back_returns_to_each_view_as_it_was_left(show, demo):
    report = show(demo, LANE)
    page = report.page
    page.select_option("#scenario", "Offline")
    report.wait().page.fill("#filter", "quill")
    filtered = report.figures("#leaderboard")
    page.click("#leaderboard a.figure")
    assert report.wait().texts("#source")
    page.click("#views >> text=Release")
    report.wait().page.click("#views >> text=Leaderboards")
    assert report.wait().page.input_value("#scenario") == "Offline"
    for _ in range(3):
        page.go_back()
    assert report.wait().figures("#leaderboard") == filtered
    page.go_back()
    assert report.wait().page.input_value("#scenario") == "Server"


def test_the_leaderboard_sorts_filters_and_downloads(show, demo):
    report, runs = show(demo, LANE), ranking(demo)
    saved = download(report)
    assert [(row["result_id"], float(row[RATE])) for row in saved] == runs.select("result_id", RATE).rows()
    assert [row["source_path"] for row in saved] == runs["source_path"].to_list()
    report.page.click("#leaderboard th >> text=Score")
    report.page.reload()
    scores = [shown_as(row["cells"]["score"]) for row in report.wait().rows("#leaderboard")]
    assert scores == runs["score"].sort(descending=True).to_list()
    report.page.fill("#filter", "COMET 72")
    (row,) = download(report)
    assert (row["accelerator_count"], row["rank"]) == ("72", str(runs["accelerator_count"].index_of(72) + 1))
    report.page.fill("#filter", "no such thing")
    assert "No run matches" in report.text("#leaderboard") and report.page.is_disabled("#download")


def test_search_reaches_each_kind_of_view_by_keyboard(show, demo):
    report, best = show(demo), ranking(demo).row(0, named=True)
    for words, view in {
        "nova": "view=accelerator",
        "nova vs quill": "view=versus",
        "llama server v5.1": "round=v5.1",
        "Quillx16": "view=system",
        best["result_id"]: "view=result",
        "cost": "view=size",
        "findings": "view=findings",
    }.items():
        report.page.keyboard.press("/")
        report.page.keyboard.insert_text(words)
        report.page.keyboard.press("Enter")
        assert report.wait().page.url.partition("#")[2].startswith(view), words


def test_a_term_and_a_figure_open_by_keyboard(show, demo):
    report = show(demo, LANE)
    keyboard = report.page.keyboard

    def tab_to(selector):
        for _ in range(80):
            keyboard.press("Tab")
            if report.call("(css) => document.activeElement.matches(css)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[data-term=TTFT]")
    assert report.page.inner_text("#tip").startswith("Time to first token")
    tab_to("a.figure")
    keyboard.press("Enter")
    assert "samples_per_second / accelerator_count" in report.wait().text("#source")


def test_the_sizing_form_names_what_it_cannot_read(show, demo):
    report = show(demo, "#view=size&benchmark=llama2-70b")
    for text in ("2,5", "-1", "many", ""):
        report.page.fill("#rate", text)
        assert "as a number above 0" in report.text("main [role=alert]") and not report.texts("#needs")
    report.page.fill("#rate", "1 200")
    report.page.reload()
    assert "1,200 samples/s" in report.wait().text("#verdict")
    report.page.locator("#needs input").first.fill("2,50")
    assert report.page.locator("#needs [role=alert]").first.is_visible() and set(report.texts(".cost")) == {""}


def test_a_caveat_is_marked_wherever_its_number_is(show, dataset, demo):
    in_doubt = pl.col("accelerator") == ranking(demo)["accelerator"][0]
    results = demo.table("results").with_columns(
        caveats=pl.when(in_doubt).then(pl.lit("accuracy_bound_missed")), meets_accuracy_target=~in_doubt
    )
    release = republish(dataset, results=results)
    report = show(release)
    unmarked = """(ids) => [...document.querySelectorAll("tbody a.figure, .bars a.figure")]
        .filter((a) => ids.includes(new URLSearchParams(a.hash).get("id")))
        .filter((a) => !a.closest("tr, li").querySelector(".doubt")).length"""
    for view in each_view(report, release):
        assert report.call(unmarked, results.filter(in_doubt)["result_id"].to_list()) == 0, view
    assert "misses its accuracy" in report.text(".notice") and "misses the accuracy" in report.text("#footnote")
    assert "misses its accuracy" in download(report.open(LANE))[0]["caveats"]
    assert report.texts("#ttft_p99_ms .point.in-doubt")


def test_upstream_text_stays_text(show, dataset, demo):
    def marked(table, *names):
        return demo.table(table).with_columns(pl.concat_str(pl.lit(MARKUP), name).alias(name) for name in names)

    release = republish(
        dataset,
        results=marked("results", "accelerator", "precision", "public_id"),
        systems=marked("systems", "organization", "system_name", "accelerator", "software"),
        lineage=marked("lineage", "raw_text", "path", "log_key"),
        findings=marked("findings", "message", "path"),
        changes=from_rows(CHANGES, [("results", MARKUP, "software", "v6.0", "changed", MARKUP, None, "source")]),
        **WITHOUT_DIMENSIONS,
    )
    rounds = release.manifest.rounds
    rounds["v6.0"] = msgspec.structs.replace(rounds["v6.0"], web_url="javascript:void(0)")
    report = show(release)
    for view in each_view(report, release):
        assert MARKUP in report.text("main") or view in ("coverage", "validation"), view
        assert report.texts("img, main a:not([href^='#'])") == []
    first = download(report.open(LANE))[0]
    assert first["system_name"].startswith(f"'{MARKUP}") and first["precision"].startswith(f"'{MARKUP}")


def test_the_policy_refuses_requests_and_other_scripts(show, demo):
    report = show(demo)
    refused = report.call(
        """() => new Promise(resolve => {
            const seen = [];
            addEventListener("securitypolicyviolation", e => seen.push(e.effectiveDirective) > 1 && resolve(seen));
            fetch("data:,").catch(() => {});
            document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
        })"""
    )
    assert sorted(refused) == ["connect-src", "script-src-elem"] and report.page.title() != "ran"
    report.problems[:] = [problem for problem in report.problems if "Content Security Policy" not in problem]


def test_each_view_fits_a_phone_and_follows_the_colour_scheme(show, demo):
    report = show(demo, width=380, color_scheme="dark")
    for view in each_view(report, demo):
        report.call("() => document.querySelectorAll('details').forEach((part) => (part.open = true))")
        assert report.call("() => document.documentElement.scrollWidth") == 380, view

    def brightness(name):
        colour = report.call(f"() => getComputedStyle(document.body).{name}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    assert brightness("backgroundColor") < 60 < 180 < brightness("color")
    report.page.click("#theme")
    assert brightness("color") < 60 < 180 < brightness("backgroundColor")


def test_a_private_tree_is_not_cited_as_mlperf(show, dataset, demo):
    status = pl.when(round="v6.0").then(pl.lit("no_table")).otherwise("official_status")
    report = show(
        republish(dataset, results=demo.table("results").with_columns(official_status=status), synthetic=False)
    )
    assert report.text("h1").startswith("MLPerf Inference v5.1")
    assert "v6.0 is unofficial" in report.open(LANE).text(".notice")
    assert report.text("#footnote").startswith("Unofficial")
    footnote = report.open(view="result", id=demo.table("results")["result_id"][0]).text("#footnote")
    for needed in ("MLPerf® Inference v5.1", "closed", "tier", demo.table("results")["public_id"][0], "trademark"):
        assert needed in footnote


def test_a_release_without_derived_tables_or_results_has_a_report(show, dataset, demo):
    bare = republish(dataset, results=demo.table("results").drop("precision"), **{t.name: None for t in DERIVED_TABLES})
    assert len(list(each_view(show(bare), bare))) == len(PLAIN_VIEWS) + 3
    report = show(republish(dataset, **{name: empty(table) for name, table in TABLES.items()}))
    assert "has no results" in report.text("main")
    for view in PLAIN_VIEWS:
        assert report.open(view=view).text("h1")
