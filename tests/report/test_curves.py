"""The report's curves, against the command that the view prints."""

import json
import shlex
import shutil
from itertools import pairwise
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import polars as pl
import pytest

import inferledger
from inferledger.catalog.findings import finding_kinds
from inferledger.schema import CURVE_TABLES
from support.browsers import Chromium, shown_as
from support.cli import run
from support.curve_market import MARKUP, NODE, RACK, market_files, with_curves
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]
GPT = "gpt-oss-120b"


@pytest.fixture(scope="module")
def market(demo_dataset, tmp_path_factory):
    return with_curves(demo_dataset, tmp_path_factory.mktemp("curves") / "dataset", market_files())


@pytest.fixture(scope="module")
def page(chromium, page_of, market):
    reader = Chromium(chromium).load(page_of(market))
    yield reader
    reader.close()


def numbers(page, selector, attribute):
    script = "([css, name]) => [...document.querySelectorAll(css)].map((node) => node.getAttribute(name))"
    texts = page.call(script, [selector, attribute])
    return [[tuple(map(float, pair.split(","))) for pair in text.split()] for text in texts]


@pytest.mark.parametrize("y", ["total", "accelerator", "kw"])
@pytest.mark.parametrize(("model", "speed"), [(GPT, None), (GPT, "20"), (GPT, "90"), (GPT, "1,000"), ("kimi-k3", "80")])
def test_the_view_answers_as_the_command_that_it_prints(page, market, model, speed, y):
    page.open(view="curves", model=model, speed=speed, y=y)
    _, *words = shlex.split(page.text(".command code"))
    assert ("--min-tokens-per-user" in words) == bool(speed)
    expected = json.loads(run(*words, "--json", "--dataset", market).stdout)
    rows = page.rows(".card[id^=bests]")
    assert [row["figures"][0][0] for row in rows] == [point["point_dir"] for point in expected]
    for row, point in zip(rows, expected, strict=True):
        assert all(point[column] == shown_as(text) for _, column, text in row["figures"])
        assert all(caution.lower() in row["text"].lower() for caution in point["cautions"])
    least = speed and float(speed.replace(",", ""))
    misses = inferledger.curves(inferledger.open(market), model=model, min_tokens_per_user=least).misses
    assert [row["figures"][0][0] for row in page.rows(".card[id^=misses]")] == misses["point_dir"].to_list()


@pytest.mark.parametrize("x", ["speed", "ttft", "users"])
def test_no_line_slopes(page, x):
    lines = numbers(page.open(view="curves", model=GPT, x=x), "#steps polyline", "points")
    assert len(lines) == 4
    assert all(a[0] == b[0] or a[1] == b[1] for line in lines for a, b in pairwise(line))


@pytest.mark.parametrize("y", ["total", "accelerator"])
def test_each_step_crosses_the_needed_speed_at_its_best_point(page, y):
    page.open(view="curves", model=GPT, speed="90", y=y)
    (((need,),),) = numbers(page, "#steps line.guide", "x1")
    lines = numbers(page, "#steps polyline", "points")
    crossings = [a[1] for line in lines for a, b in pairwise(line) if a[0] <= need < b[0]]
    labelled = "() => [...document.querySelectorAll('#steps a[tabindex=\"0\"] path')]"
    heights = page.call(f"{labelled}.map((node) => node.transform.baseVal[0].matrix.f)")
    assert len(heights) == 2
    assert sorted(crossings) == pytest.approx(sorted(heights), abs=0.01)


def test_curves_that_dont_compare_get_a_chart_each(page):
    page.open(view="curves", model="kimi-k3")
    assert [len(page.texts(f"{card} polyline")) for card in ("#steps", "#steps-2")] == [2, 1]
    assert "no two kinds compare" in page.text("main .notice")
    assert "easier_prompts" in page.text("#verdict-2")


def test_a_point_opens_the_line_that_it_came_from(page, market):
    links = page.open(view="curves", model=GPT, y="accelerator").links("#steps svg a")
    (link,) = [link for link in links if dict(parse_qsl(link[1:]))["id"] == f"{RACK.curve_id}/r96"]
    assert page.open(link).text("#source h2").startswith("Per accelerator†, tokens/s: 6,981.8")
    point = inferledger.open(market).table("curve_points").filter(point_dir=f"{RACK.curve_id}/r96")
    assert point["source_url"].item() in page.links("#source a.place")
    assert "Review status is unknown" in page.text("#footnote")


def test_a_saved_chart_cites_a_curve_once_with_the_doubts_of_all_its_points(page, market):
    with page.open(view="curves", model=GPT).page.expect_download() as download:
        page.page.click("#steps .save >> text=SVG")
    words = " ".join(ElementTree.parse(download.value.path()).getroot().itertext())
    public_id = inferledger.open(market).table("curves").filter(curve_id=NODE.curve_id)["public_id"].item()
    assert words.count(public_id) == 1
    assert finding_kinds()["point_incomplete"].caveat in words.partition(public_id)[2].partition(")")[0]


def test_a_point_in_doubt_shows_its_findings(page):
    assert "point_incomplete" in page.open(view="point", id=f"{NODE.curve_id}/r512").text("#findings")
    assert "point_incomplete" not in page.open(view="point", id=f"{NODE.curve_id}/r256").text("#findings")


def test_a_points_findings_lead_with_their_meaning(page):
    page.open(view="point", id=f"{NODE.curve_id}/r512")
    (meaning,) = page.texts("#findings tr:has(a[href$=point_incomplete]) td:last-child > :first-child")
    assert finding_kinds()["point_incomplete"].meaning.replace("`", "").startswith(meaning.removesuffix("."))


def test_the_search_finds_a_system_that_has_only_a_curve(page):
    assert page.open(view="search", q="small b200").texts("#matches h2") == ["1 curve"]
    assert page.open(*page.links("#curves a")).text("h1").startswith("Small, 8 \N{MULTIPLICATION SIGN} B200")
    assert len(set(page.open(view="search", q="kimi").texts("#curves li"))) == 3


def test_the_list_of_findings_has_those_of_the_curves(page, market):
    release = inferledger.open(market)
    of_rounds, of_curves = release.table("findings"), release.table("curve_findings")
    assert len(page.open(view="findings").rows("#findings")) == of_rounds.height + of_curves.height
    assert len(page.open(view="findings", round="endpoints").rows("#findings")) == of_curves.height
    page.open(view="findings", submitter="Small", filter="point_incomplete 512 users")
    path = of_curves.filter(code="point_incomplete")["path"].item()
    assert path in page.links("#findings a.place")[0]
    assert page.open(*page.links("#findings .subject a")).text("h1").endswith("at 512 users")


def test_a_curve_that_could_not_be_read_is_among_the_findings(show, market, tmp_path):
    unread = pl.lit("Old/1/results/box/model")
    findings = inferledger.open(market).table("curve_findings").head(1)
    findings = findings.with_columns(curve_id=unread, path=unread, point_dir=pl.lit(None, pl.String))
    folder = shutil.copytree(market, tmp_path / "dataset", symlinks=True)
    report = show(republish(folder, curve_findings=findings), "#view=findings&submitter=Old")
    assert report.text("#findings td.subject") == "Old/1/results/box/model"


def test_what_is_typed_survives_a_reload_and_upstreams_text_stays_text(page):
    page.open(view="curves").enter("#speed", "70")
    before = page.text("main")
    page.page.reload()
    assert page.wait().text("main") == before
    assert "at least 70 tokens/s" in before
    assert MARKUP in before
    page.enter("#speed", "2,5")
    assert "number above 0" in page.text("main [role=alert]")


@pytest.mark.parametrize(
    "settings", [{"model": "bert"}, {"x": "cost"}, {"y": "constructor"}, {"view": "point", "id": "none"}]
)
def test_an_address_that_names_nothing_says_so(page, settings):
    assert page.open(**{"view": "curves"} | settings).text("h1") == "Not in this release"


def test_a_dataset_without_curves_has_no_such_view(page, market, show, tmp_path):
    assert page.texts("#views [data-tab=curves]") == ["Curves"]
    folder = shutil.copytree(market, tmp_path / "dataset", symlinks=True)
    without = show(republish(folder, **dict.fromkeys(table.name for table in CURVE_TABLES)), "#view=curves")
    assert without.texts("#views [data-tab=curves]") == []
    assert "build --endpoints" in without.text("main [role=alert]")
